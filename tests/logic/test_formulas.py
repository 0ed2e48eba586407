"""The grammar and the encoding, against truth tables written from the definitions and against sympy."""

import operator
import random
from functools import reduce
from itertools import product

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Solver

from ja_solver import Agenda, InputError
from ja_solver.logic import Atom, Circuit, as_formula, at_least, demands, encode, evaluate, linear_row, parse, quote
from ja_solver.logic.sympy_bridge import to_sympy

NAMES = "abcd"
WORLDS = [dict(zip(NAMES, values, strict=True)) for values in product([False, True], repeat=len(NAMES))]
# Loosest first: the spellings of each connective, and its meaning.
BINARY = [
    (["<->", "<=>", "↔", "iff"], operator.eq),
    (["->", "=>", "→", "IMPLIES"], operator.le),
    (["|", "||", "∨", "or"], operator.or_),
    (["^", "⊕", "xor"], operator.xor),
    (["&", "&&", "∧", "And"], operator.and_),
]
RELATIONS = {"<": operator.lt, "≤": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge}
COMPARISON, UNARY = len(BINARY), len(BINARY) + 1


def bracketed(part, level):
    text, own, _ = part
    return text if own >= level else f"({text})"


@st.composite
def written(draw, depth=3, linear=True):
    """Text with no bracket that precedence makes needless, how tightly it binds, and its truth table."""
    kind = draw(st.integers(0, 7 + linear)) if depth else 0
    operands = written(depth - 1, linear)
    if kind == 0:
        name = draw(st.sampled_from([*NAMES, *NAMES, "true", "false"]))
        return name, UNARY, [world.get(name, name == "true") for world in WORLDS]
    if kind < 3:
        part = draw(operands)
        return draw(st.sampled_from(["~", "not ", "¬", "!"])) + bracketed(part, UNARY), UNARY, [not v for v in part[2]]
    if kind < 8:
        level, left, right = kind - 3, draw(operands), draw(operands)
        spellings, meaning = BINARY[level]
        text = f"{bracketed(left, level + (level < 2))} {draw(st.sampled_from(spellings))} {bracketed(right, level)}"
        return text, level, list(map(meaning, left[2], right[2]))
    terms = draw(st.lists(st.tuples(st.integers(-9, 9), operands), min_size=1, max_size=4))
    relation, bound = draw(st.sampled_from(list(RELATIONS))), draw(st.integers(-9, 9))
    total = " ".join(f"{weight / 10:+}*{bracketed(part, UNARY)}" for weight, part in terms)
    sums = [sum(weight * part[2][at] for weight, part in terms) for at in range(len(WORLDS))]
    return f"{total} {relation} {bound / 10}", COMPARISON, [RELATIONS[relation](value, bound) for value in sums]


def table(formula):
    return [evaluate(formula, lambda atom, world=world: world[atom.name]) for world in WORLDS]


def variable(atom):
    return NAMES.index(atom.name) + 1


def allowed(circuit):
    with Solver(bootstrap_with=circuit.clauses) as solver:
        return [solver.solve([n if world[x] else -n for n, x in enumerate(NAMES, 1)]) for world in WORLDS]


@settings(max_examples=300)
@given(written())
def test_text_means_what_its_truth_table_says_and_is_written_back(case):
    text, _, truth = case
    assert table(parse(text)) == truth == table(parse(str(parse(text))))


@settings(max_examples=200)
@given(written(), st.sampled_from([1, -1]))
def test_a_gate_equals_its_formula(case, sign):
    circuit = Circuit(len(NAMES))
    circuit.add([sign * encode(circuit, parse(case[0]), variable)])
    assert allowed(circuit) == [value == (sign > 0) for value in case[2]]


@settings(max_examples=200)
@given(written())
def test_rows_hold_when_their_formula_does(case):
    circuit = Circuit(len(NAMES))
    for row in demands(circuit, parse(case[0]), variable):
        circuit.add([at_least(circuit, row)])
    assert allowed(circuit) == case[2]


@settings(max_examples=60)
@given(written(linear=False))
def test_sympy_agrees_both_ways(case):
    expression = to_sympy(parse(case[0]))
    assert [bool(expression.subs({sympy.Symbol(x): v for x, v in world.items()})) for world in WORLDS] == case[2]
    assert table(as_formula(expression)) == case[2]


def test_sympy_s_other_connectives():
    a, b, c, d = sympy.symbols("a b c d")
    pairs = [
        (sympy.Equivalent(a, b, c), "a & b & c | ~a & ~b & ~c"),
        (sympy.ITE(a, b, c), "a & b | ~a & c"),
        (sympy.Nand(a, b), "~(a & b)"),
        (sympy.Eq(a & b, c | d), "a & b <-> c | d"),
        (a / 2 + 0.25 * b - c < d, "2*a + b < 4*(c + d)"),
    ]
    assert [table(as_formula(expression)) for expression, _ in pairs] == [table(parse(text)) for _, text in pairs]
    with pytest.raises(InputError, match="neither Boolean nor a linear"):
        as_formula(a * b <= 1)


def test_adders_encode_rows_that_are_too_varied_for_a_diagram():
    chance = random.Random(0)
    weights = [chance.randrange(10**6) for _ in range(24)]
    circuit, bound = Circuit(24), sum(weights) // 2
    gate = at_least(circuit, linear_row(zip(weights, range(1, 25), strict=True), bound))
    with Solver(bootstrap_with=circuit.clauses) as solver:
        for _ in range(200):
            literals = [chance.choice([n, -n]) for n in range(1, 25)]
            reached = sum(weights[n - 1] for n in literals if n > 0) >= bound
            assert (solver.solve([*literals, gate]), solver.solve([*literals, -gate])) == (reached, not reached)


@pytest.mark.parametrize(
    "shape",
    [
        lambda n: " | ".join(f"x{i} & y{i}" for i in range(n)),
        lambda n: " ^ ".join(f"x{i}" for i in range(n)),
        lambda n: reduce(lambda text, i: f"(x{i} <-> {text})", range(n), "y0"),
        lambda n: "y0 -> " + " + ".join(f"{1000 + i * 7919 % 1000}*x{i}" for i in range(n)) + f" <= {700 * n}",
    ],
)
def test_the_cnf_has_linear_size(shape):
    def literals(size):
        agenda = Agenda([f"{letter}{i}" for letter in "xy" for i in range(size)], [shape(size)])
        return sum(map(len, agenda.feasible.cnf().clauses))

    assert literals(400) <= 4.5 * literals(100)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("~(a -> b)", "a & ~b"),
        ("a&b", "~(~a | ~b)"),
        ("a->b->c", "a -> (b -> c)"),
        ("a and b", "a & b"),
        ("not a", "~a"),
        ("not(a)or(b)", "a -> b"),
        ("a + b + c = 1", "(a ^ b ^ c) & ~(a & b & c)"),
        ("0.1*a + 0.2*b = 0.3", "a & b"),
        ("1/3*a + b*2/3 >= 1", "a & b"),
        ("2*(a - b) > -1", "b -> a"),
    ],
)
def test_ordinary_logic(text, meaning):
    assert table(parse(text)) == table(parse(meaning))


@given(st.text("aE1_ .'\"\\(&ß雪\n", min_size=1) | st.sampled_from(["lambda", "order", "android", "or", "True", "S"]))
def test_any_name_can_be_quoted(name):
    assert parse(f"~{quote(name)}").atoms() == [Atom(name)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("a &", "ends too early"),
        ("(a | b", "bracket is not closed"),
        ("a | b)", r"unexpected '\)' at character 6"),
        ("big park", "quote a name with spaces"),
        ("a or or b", "unexpected 'or' at character 6"),
        ('"a & b', "Close the quote"),
        ("a + b", "sum is not a formula"),
        ("-a | b", "write ~ for not"),
        ("a * b <= 1", "only a number can multiply"),
        ("1 <= a + b <= 2", "do not chain"),
        ("a <- b", "unexpected '<-'"),
        ("1/0*a < 1", "not a number"),
        ("1e999999999*a < 1", "too many digits"),
        ("1e20*a < 1", r"less than 2\^53"),
        ("p(a,)", r"unexpected '\)'"),
        ("__import__('os').system('x')", "unexpected '.'"),
    ],
)
def test_a_bad_formula_gets_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_a_long_formula_is_not_a_deep_one():
    assert len(parse(" | ".join(f"x{number}" for number in range(20_000))).atoms()) == 20_000
    assert table(parse("(" * 999 + "~" * 998 + "a" + ")" * 999)) == table(parse("a"))
