import pytest
from readers.files import artifact

from sparsecoda.errors import InputError
from sparsecoda.io.readers import read_tree


@pytest.mark.parametrize(
    "text",
    [
        "((a_1,'b c')n,001);",
        "((a_1:0.1,'b c':1e-3)n:2,001:0)[root];\n",
        "[&R] (\r\n  ( a_1 : 1, b c ) n [&&NHX:S=x],\r\n  001\r\n) ;",
        '((a_1,"b c")n,001)',
        artifact("Phylogeny[Rooted]", "tree.nwk", "((a_1,'b c')n,001);"),
    ],
    ids=["plain", "lengths", "indented", "unfinished", "artifact"],
)
def test_nodes_come_in_preorder_with_labels_as_typed(save, text):
    tree = read_tree(save(text))
    assert tree.parents.tolist() == [-1, 0, 1, 1, 0]
    assert tree.names == ("", "n", "a_1", "b c", "001")


def test_quotes_protect_punctuation(save):
    assert read_tree(save("('it''s','a;b:[c],(d)');")).leaves == ["it's", "a;b:[c],(d)"]


def test_a_very_deep_tree_is_read(save):
    depth = 50_000
    tree = read_tree(save("(" * depth + "root" + "".join(f",t{n})" for n in range(depth)) + ";"))
    assert len(tree.leaves) == depth + 1
    assert tree.parents[depth] == depth - 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a,b),c", "brackets still open"),
        ("(a,\nb));", r"line 2: '\)' is out of place, at character 3"),
        ("(a,b);\n(c,d);", "line 2: more follows"),
        ("(a,a);", "duplicate leaf name 'a'"),
        ("('a,b);", "out of place"),
        ("(a:x,b);", "'x' is out of place"),
        ("#NEXUS\nbegin trees;", "not a Newick tree"),
    ],
)
def test_broken_trees_are_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        read_tree(save(text))
