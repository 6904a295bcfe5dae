from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from credal_engine.core.errors import InputError
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.files import read_graph, write_graph
from tests.damage import seeded
from tests.support import shared

NAMES = ("Class", "Âge moyen", "size")
CHAIN = Dag([("Class", "Âge moyen"), ("Âge moyen", "size")])
AWKWARD = (
    *("a, b", "a b", "a_b", 'say "hi"', "<b>x</b> & y", "=1+1", "-3", "1", "2", "NA", "Total"),
    *("from", "to", "table", "é≤;{|}", "日本", "中国", "100%20", "/* x", "// y", "back\\", "a\nb"),
)
READABLE = (".csv", ".bif", ".xml", ".bifxml", ".xmlbif")


def read(tmp_path, name, content, names=NAMES):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_graph(tmp_path / name, names)


@pytest.mark.parametrize("suffix", READABLE)
def test_awkward_names_survive_a_round_trip(tmp_path, suffix):
    dag = Dag(pairwise(AWKWARD))
    write_graph(dag, tmp_path / f"graph{suffix}", dict.fromkeys(AWKWARD, AWKWARD[:6]))
    assert read_graph(tmp_path / f"graph{suffix}", AWKWARD) == dag


@pytest.mark.parametrize("suffix", READABLE)
def test_a_graph_with_no_arcs_survives_a_round_trip(tmp_path, suffix):
    write_graph(Dag(nodes=NAMES), tmp_path / f"graph{suffix}")
    assert read_graph(tmp_path / f"graph{suffix}", NAMES).arcs == ()


def test_a_formula_is_guarded_in_csv_and_quotes_are_escaped_in_dot(tmp_path):
    dag = Dag([("=1+1", 'a"b\\')])
    write_graph(dag, tmp_path / "graph.csv")
    write_graph(dag, tmp_path / "graph.dot")
    assert (tmp_path / "graph.csv").read_text() == 'from,to\n\'=1+1,"a""b\\"\n'
    assert r'"=1+1" -> "a\"b\\";' in (tmp_path / "graph.dot").read_text()


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffFrom;To\r\nclass;âge moyen\r\n;\r\n ÂGE MOYEN ; Size \r\n",
        "sep=;\nfrom;to\nClass;A\u0302ge moyen\nÂge moyen;size",
        "Arcs from cause to effect\n\nto\tfrom\nÂge moyen\tClass\nsize\tÂge moyen\n",
        '"","from","to"\n"1","Class","Âge moyen"\n"2","Âge moyen","size"\n',
        'source, target, weight\nClass, "Âge moyen", 1\nÂge moyen, size, 2\nÂge moyen, size, 2\n',
        'from   to\nClass  "Âge moyen"\n"Âge moyen" size\n',
        "```csv\nfrom,to\nClass,Âge moyen\nÂge moyen,size\n```\n",
        "from,to,\rClass,Âge moyen,\rÂge moyen,size,\r".encode("utf-16"),
    ],
)
def test_arcs_as_people_save_them(tmp_path, content):
    assert read(tmp_path, "arcs.csv", content) == CHAIN


def test_an_exact_name_wins_and_an_ambiguous_one_is_refused(tmp_path):
    assert read(tmp_path, "a.csv", "from,to\naa,AA", ["AA", "aa"]).arcs == (("aa", "AA"),)
    with pytest.raises(InputError, match='no column is called "Aa"'):
        read(tmp_path, "a.csv", "from,to\nAa,b", ["AA", "aa", "b"])


def test_bif_with_comments_quotes_bare_words_and_the_old_form_of_family(tmp_path):
    text = """// a comment with a { brace
        network "n" { property "see http://x }" ; }
        variable "Class" { type discrete[2] { "a" "b" }; }  /* variable ghost { } */
        variable Age_moyen { type discrete [ 2 ] { <5, >=5 }; }
        variable size { type discrete [ 2 ] { a, b }; }
        probability ( "Age_moyen" "Class" ) { table 1 0 0 1; }
        probability(size|Age_moyen){ default 0.5, 0.5; }"""
    assert read(tmp_path, "old.bif", text) == CHAIN


def test_published_networks():
    folder = shared("data/networks")
    asia = ["asia", "tub", "smoke", "lung", "bronc", "either", "xray", "dysp"]
    assert read_graph(folder / "asia.bif", asia).parents("either") == ("lung", "tub")
    dog = ["light-on", "bowel-problem", "dog-out", "hear-bark", "family-out"]
    assert read_graph(folder / "dog.bifxml", dog).parents("dog-out") == (dog[1], dog[4])
    lines = (folder / "alarm.bif").read_text().splitlines()
    names = [line.split()[1].lower() for line in lines if line.startswith("variable")]
    alarm = read_graph(folder / "alarm.bif", names)
    assert (len(alarm.nodes), len(alarm.arcs)) == (37, 46)
    assert read_graph(folder / "alarm.bifxml", names) == alarm


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.csv", "from,to\nClass,size\nsize,class", ": the arcs form a cycle: "),
        ("g.csv", "from,to\nsize,size", ": the arcs form a cycle: size → size"),
        ("g.csv", "from,to\nClass,weight", ': no column is called "weight"'),
        ("g.csv", "from,to\nClass,size\nsize", ", line 3: an arc needs a name at both ends"),
        ("g.csv", "from,to\nClass,size,size", ", line 2: has more cells than the header"),
        ("g.csv", "Class,size", ": has no header from,to"),
        ("g.csv", "", ": is empty"),
        ("g.dot", "digraph {}", ": DOT files are only written"),
        ("g.bif", "network n {}\nvariable size {\n", ", line 2: this block is never closed"),
        ("g.bif", "network n {}\n\nprobabilty (a) { table 1; }", ", line 3: expected a network"),
        ("g.bif", "variable size {} probability (size | x) {}", ': a probability table names "x"'),
        ("g.bif", "variable size {} variable size {}", ': the variable "size" is declared twice'),
        ("g.xml", "<BIF>\n<NETWORK></BIF>", ", line 2: is not well-formed XML"),
        ("g.xml", "<html/>", ": has 0 NETWORK elements"),
        ("g.xml", '<?xml version="1.0" encoding="none"?><BIF/>', ": declares an encoding"),
        (
            "g.xml",
            f'<!DOCTYPE B [<!ENTITY e0 "x">{ENTITIES}]><B>&e9;</B>',
            ": defines XML entities",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, name, content)
    assert str(refusal.value).startswith(name + cause)


@seeded(150)
@given(st.sampled_from(READABLE[:3]), st.floats(0, 1), st.integers(0, 900), st.binary(max_size=30))
def test_any_bytes_give_a_graph_or_one_line(tmp_path_factory, suffix, where, removed, noise):
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    write_graph(CHAIN, path)
    sound = path.read_bytes()
    cut = int(where * len(sound))
    path.write_bytes(sound[:cut] + noise + sound[cut + removed :])
    try:
        assert set(read_graph(path, NAMES).nodes) <= set(NAMES)
    except InputError as error:
        assert str(error).startswith(path.name)
        assert len(str(error).splitlines()) == 1


def test_a_table_too_large_to_write_is_refused_and_the_old_file_stays(tmp_path):
    path = tmp_path / "graph.bif"
    path.write_text("old")
    with pytest.raises(InputError, match=r'graph\.bif: .* that of "class" is the largest'):
        write_graph(Dag((f"x{n}", "class") for n in range(69)), path)
    with pytest.raises(InputError, match="must end in"):
        write_graph(CHAIN, tmp_path / "graph.pdf")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("graph.bif", "old")]
