# Time glassoFast along a path: Rscript glassofast.R FOLDER. Only its own calls are timed.
library(glassoFast)
folder <- commandArgs(trailingOnly = TRUE)[1]

# The doubles of a version 1 .npy file.
read_input <- function(name) {
  path <- file.path(folder, paste0(name, ".npy"))
  connection <- file(path, "rb")
  on.exit(close(connection))
  readBin(connection, "raw", 8)
  readBin(connection, "raw", readBin(connection, "integer", size = 2))
  readBin(connection, "double", file.size(path) / 8)
}

write_output <- function(name, values) {
  writeBin(as.double(values), file.path(folder, "out", paste0(name, ".f64")))
}

S <- read_input("S")
dim(S) <- rep(sqrt(length(S)), 2)
lambdas <- read_input("lambdas")
tol <- read_input("tol")
warm <- read_input("warm") == 1

time_path <- function(save) {
  seconds <- 0
  for (k in seq_along(lambdas)) {
    penalty <- matrix(lambdas[k], nrow(S), ncol(S))
    diag(penalty) <- 0
    start <- Sys.time()
    fit <- if (warm && k > 1) {
      glassoFast(S, penalty, thr = tol, start = "warm", w.init = fit$w, wi.init = fit$wi)
    } else {
      glassoFast(S, penalty, thr = tol)
    }
    seconds <- seconds + as.double(Sys.time() - start, units = "secs")
    if (save) {
      places <- which(fit$wi != 0)
      write_output(paste0("places", k - 1), places - 1)
      write_output(paste0("values", k - 1), fit$wi[places])
    }
  }
  seconds
}

times <- time_path(save = TRUE)
while (sum(times) < 2) times <- c(times, time_path(save = FALSE))
write_output("seconds", min(times))

status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status") else "VmHWM:"
write_output("peak_mb", as.double(gsub("\\D", "", grep("VmHWM", status, value = TRUE))) / 1024)
