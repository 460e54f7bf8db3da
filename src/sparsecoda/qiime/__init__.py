"""The QIIME 2 plugin. Only the framework imports its modules, through `plugin_setup`."""
