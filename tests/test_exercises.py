"""Every exercise's check, against right and wrong answers that it was not built from."""

import functools

import notebooks
import numpy as np
import pytest
from answers.fuzzing import behave_alike
from answers.mutating import mutants
from answers.slips import RIGHT, SLIPS, edited
from answers.unusual import HARMLESS, WRONG

from numrnn.course import EXERCISES, check

each_exercise = pytest.mark.parametrize("name", EXERCISES)
DEFAULT_RNG = np.random.default_rng
SEEDS = [
    pytest.param(range(1), id="default seed"),
    pytest.param(range(1, 51), id="50 seeds", marks=pytest.mark.slow),
]


@functools.cache
def solutions():
    """Each solution's code, the line on which the student's part starts, and its imports."""
    found = {}
    for source in notebooks.SOURCES:
        exercises, imports = notebooks.exercises(source)
        for _, stub, solution, _ in exercises:
            code, _, name = solution.rstrip(")").rpartition("\ncheck(")
            found[name] = code, stub[: stub.index("raise NotImpl")].count("\n") + 1, imports
    return found


@each_exercise
@pytest.mark.parametrize("seeds", SEEDS)
def test_a_slip_fails_with_a_hint_that_is_true_of_it(name, seeds, monkeypatch):
    assert len(SLIPS[name]) >= 3
    for old, new, words in SLIPS[name]:
        # An unseeded bootstrap fails too, but may by chance stray too far from its hint's mistake.
        answer = edited(name, old, new)
        for seed in seeds:
            draws = np.random.default_rng(seed)
            with monkeypatch.context() as patch:
                patch.setattr(np.random, "default_rng", lambda given=draws: DEFAULT_RNG(given))
                verdict = check(answer, seed)
            assert not verdict, (new, seed)
            assert words in verdict.hint, (new, seed, verdict)


@each_exercise
@pytest.mark.parametrize("seeds", SEEDS)
def test_a_students_right_answer_passes(name, seeds):
    # Each cell is seen by nr.check_cell too, which has its own test of many seeds.
    for seed in seeds[:5] if isinstance(RIGHT[name], type) else seeds:
        assert (verdict := check(RIGHT[name], seed)), (seed, verdict)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@each_exercise
def test_no_mutant_of_a_solution_passes_unless_it_behaves_alike(name):
    code, first_line, imports = solutions()[name]
    imported = {}
    exec(imports, imported)

    def defined(text):
        names = dict(imported)
        exec(text, names)
        return names[name]

    solution, changed = defined(code), mutants(code, first_line)
    survivors = [text for text in changed if check(defined(text))]
    assert len(survivors) < len(changed) > 10
    different = [text for text in survivors if not behave_alike(solution, defined(text))]
    assert not different, "\n\n".join(different)


@pytest.mark.slow
@each_exercise
def test_the_fuzz_tells_slips_from_the_solution(name):
    code, _, imports = solutions()[name]
    names = {}
    exec(f"{imports}\n{code}", names)
    assert behave_alike(names[name], names[name])
    assert not any(behave_alike(names[name], edited(name, a, b)) for a, b, _ in SLIPS[name])


def named(name, answer):
    if isinstance(answer, type):
        return answer

    def renamed(*given):
        return answer(*given)

    renamed.__name__ = name
    return renamed


@pytest.mark.parametrize(("name", "answer"), HARMLESS)
@pytest.mark.slow
def test_a_harmless_variant_passes(name, answer):
    for seed in range(2):
        assert (verdict := check(named(name, answer), seed)), (seed, verdict)


@pytest.mark.parametrize(("name", "answer"), WRONG)
@pytest.mark.slow
def test_a_near_miss_fails(name, answer):
    assert [seed for seed in range(2) if check(named(name, answer), seed)] == []
