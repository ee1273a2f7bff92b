"""CPU time and peak memory of every command, function and page, at one and at ten times the size of its input.

    python benchmarks/speed/growth.py [--steps] [WORD ...]

Words keep the rows of jobs.yaml whose job or scene holds one. A cell is its slowest step, and --steps shows each.
A command's time includes its start. Python and web times are for the first call in a process that has done its imports.
"""

import gc
import json
import multiprocessing
import os
import re
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from string import Template

import scenes
import steps
import yaml
from aiohttp import web
from fastapi.routing import iter_route_contexts
from harness import Provider

from trueup.registry import COMMANDS
from trueup.web.app import create_app
from trueup.web.auth import Sessions

TABLE = Path(__file__).with_name("jobs.yaml").read_text()
INTERFACES = steps.cli, steps.python, steps.web
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["steps", "scenes", "openai", "scipy.special", "genai_prices"])


class AnyForm(Provider):
    """Also fills in the forms of a skill's executor and reviewer."""

    async def _answer(self, request):
        schema = (await request.json())["response_format"]["json_schema"]["schema"]
        if "verdict" in schema["properties"]:
            return await super()._answer(request)
        message = {"content": json.dumps(self._filled(schema))}
        return web.json_response({"choices": [{"finish_reason": "stop", "message": message}]})

    def _filled(self, schema):
        if "properties" in schema:
            return {name: self._filled(part) for name, part in schema["properties"].items()}
        return [] if "items" in schema else schema.get("enum", ["It is so."])[0]


def apart(folder, variables, work, *arguments):
    """In a process of its own, so that nothing is left from the job before."""
    with ProcessPoolExecutor(1, PROCESSES) as process:
        return process.submit(_within, folder, variables, work, *arguments).result()


def _within(folder, variables, work, *arguments):
    os.chdir(folder)
    os.environ.update(variables)
    gc.freeze()  # Or whichever step met the first full collection would pay for all the imports.
    return work(*arguments)


def _taken(interface, lines, variables):
    return list(interface(lines, variables))


def cost(interface, lines, scene, named, provider):
    variables = provider | {"TRUEUP_TOKEN": named["token"]}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(scene, folder, dirs_exist_ok=True)
        filled = [Template(line).substitute(named) for line in lines]
        return apart(folder, variables, _taken, interface, filled, variables)


def rows(scene, jobs, provider, each_step):
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        sizes = {small: 1, large: 10} if scene.__doc__ else {small: 1}
        built = {folder: apart(folder, {}, scenes.build, scene, times) for folder, times in sizes.items()}
        for name, job in jobs.items():
            cells, peaks = [], []
            for interface in INTERFACES:
                lines = job.get(interface.__name__, [])
                costs = [cost(interface, lines, *size, provider) for size in built.items() if lines]
                cells.append(" → ".join(f"{max(cpu for cpu, _ in taken):.2f}" for taken in costs))
                peaks = peaks or [f"{max(megabytes for _, megabytes in taken):.0f}" for taken in costs]
                for line, *figures in zip(lines * each_step, *costs, strict=False):
                    print(*(f"{cpu:6.2f}" for cpu, _ in figures), line, file=sys.stderr)
            print("|", " | ".join([name, scene.__doc__, *cells, " → ".join(peaks)]), "|", flush=True)


def untimed():
    """What the product has and the table lacks."""
    commands = {name: rf"[\[\" ]{name}\b" for name in COMMANDS}
    functions = {name: rf"\b{name}\(" for name in steps.PUBLIC if name.islower() and name != "acting_as"}
    routes = {
        f"{method} {route.path}": f"{method} " + re.sub(r"\\{\w+\\}", r"[$\\w]+", re.escape(route.path)) + r"[\s,?\]]"
        for route in iter_route_contexts(create_app(Sessions(), ()).routes)
        for method in {*(route.methods or ())} - {"HEAD"}
    }
    return [name for known in (commands, functions, routes) for name in known if not re.search(known[name], TABLE)]


def main(words, each_step):
    for name in ("TRUEUP_DB", "TRUEUP_URL", "TRUEUP_TOKEN"):
        os.environ.pop(name, None)
    os.chdir(Path(__file__).parent)  # Where the fork server looks for its modules.
    provider = AnyForm().variables
    print("| Job | Size | Command | Python | Web | MB |\n|---|---|--:|--:|--:|--:|")
    for scene, jobs in yaml.safe_load(TABLE).items():
        if kept := {name: jobs[name] for name in jobs if any(word in f"{scene} {name}" for word in words)}:
            rows(getattr(scenes, scene), kept, provider, each_step)
    if lacking := untimed():
        sys.exit(f"jobs.yaml times none of these: {', '.join(lacking)}")


if __name__ == "__main__":
    main([word for word in sys.argv[1:] if word != "--steps"] or [""], "--steps" in sys.argv)
