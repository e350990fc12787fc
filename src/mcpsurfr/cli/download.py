"""The command `download`."""

import argparse
from dataclasses import replace

from mcpsurfr.cli.output import Output
from mcpsurfr.faults import ModelError, SearchError
from mcpsurfr.rank import models
from mcpsurfr.rank.model_files import obtain
from mcpsurfr.settings import Settings


def download(options: argparse.Namespace) -> None:
    settings = replace(Settings.from_environment(), download=True)
    output, folders = Output(options.json), {}
    for model in models.ENGLISH + models.MULTILINGUAL if options.all else models.ENGLISH:
        try:
            # Not in a thread: Ctrl-C should interrupt it.
            folders[model.name] = str(obtain(model, settings))
        except ModelError as error:
            raise SearchError(f"{model.name}: {error}. {error.fault.cause.advice}") from None
        output.say(f"{model.name}: {folders[model.name]}")
    output.data({"models": folders})
