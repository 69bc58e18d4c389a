"""The commands that read a saved model. Each docstring is the command's help."""

from argparse import Namespace
from pathlib import Path

import numrnn as nr
from numrnn.cli.output import check_apart, picture_of, show
from numrnn.model.preconditions import network_of
from numrnn.plots.saving import check_picture, save_picture
from numrnn.tasks import Text, read_text


def evaluate(args: Namespace) -> None:
    """Score a saved model on its task's sets, or on a file."""
    model = nr.load(args.model)
    file = Path(args.file) if args.file else None
    scores = nr.evaluate(model, file, progress=True, encoding=args.encoding)
    show(args, scores, scores.as_list())


def sample(args: Namespace) -> None:
    """Let a saved language model write."""
    model = nr.load(args.model)
    written = model.sample(args.prompt, args.length, args.temperature, args.rng)
    texts = [written] if isinstance(written, str) else written
    show(
        args,
        "\n\n".join(texts),
        [{"name": f"seed {k}", "text": text} for k, text in zip(model.seeds, texts)],
    )


def plot(args: Namespace) -> None:
    """Draw what a saved model's units do."""
    model = nr.load(args.model)
    out = picture_of(args.model) if args.out is None else args.out
    check_picture(out)
    check_apart("--out", out, args.model, args.text)
    if isinstance(model.task, Text):
        _refuse(args, ["kind", "word"], "a language model")
        text = args.text and read_text(args.text, model.task, args.encoding)
        if text == "":
            raise ValueError(f"{args.text} is empty. Give a file with some text.")
        figure = nr.plots.text_sheet(model, text, args.unit, args.seed)
    else:
        _refuse(args, ["text", "unit", "encoding"], "a model of a formal language")
        figure = nr.plots.sheet(model, args.word, args.kind or "all", args.seed)
    save_picture(figure, out)
    show(args, f"Wrote {out}", {"out": out})


def prove(args: Namespace) -> None:
    """Prove that a saved model counts at any length, or find a word that it gets wrong."""
    model = nr.load(args.model)
    networks = list(model) if args.seed is None else [network_of(model, args.seed)]
    proofs = {f"seed {one.seeds[0]}": nr.prove(one, args.longest) for one in networks}
    text = "\n\n".join(f"{name}\n{proof}" for name, proof in proofs.items())
    tally = f"\n\nProved: {sum(map(bool, proofs.values()))} of {len(proofs)}."
    show(args, text + tally, [{"name": name, **proof.as_dict()} for name, proof in proofs.items()])


def _refuse(args: Namespace, flags: list[str], subject: str) -> None:
    for flag in flags:
        if getattr(args, flag) is not None:
            raise ValueError(f"--{flag} does not apply to {subject}.")
