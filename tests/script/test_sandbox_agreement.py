"""The names that gate 1 lets through are those that a script finds in the sandbox's interpreter."""

import json
import subprocess

from codegen.script import catalogue
from tests.support.shared import ROOT

GLOBALS_OF_QUICKJS = """
import { newQuickJSWASMModuleFromVariant } from "quickjs-emscripten-core";
import variant from "@jitl/quickjs-ng-wasmfile-release-sync";
import { WEB_GLOBALS } from "./static/sandbox/policy.js";
const quickjs = await newQuickJSWASMModuleFromVariant(variant);
console.log(JSON.stringify([...quickjs.evalCode("Object.getOwnPropertyNames(globalThis)"), ...WEB_GLOBALS]));
"""
ADDED_BY_THE_SANDBOX = {"viewer", "Cesium", "geo", "console", "structuredClone"}
TIMERS = {"setTimeout", "setInterval", "requestAnimationFrame"}
CANCELLERS = {"clearTimeout", "clearInterval", "cancelAnimationFrame"}


def test_every_declared_global_exists():
    command = ["node", "--input-type=module", "--eval", GLOBALS_OF_QUICKJS]
    built_in = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    assert catalogue.members("globalThis").keys() - built_in == ADDED_BY_THE_SANDBOX | TIMERS | CANCELLERS
