// Runs the installed whim in a temporary folder.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync, spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "whim-pages-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

const inCheckout = (name) => path.join(__dirname, "../..", name);
const execute = (program, words) => execFileSync(program, words, { cwd: folder, encoding: "utf8", maxBuffer: 1e8 });
const whim = (...words) => execute(process.env.WHIM, words);

/** The path of a scenario's page. */
function record(scenario, ...options) {
  const page = path.join(folder, `${path.basename(scenario)}.html`);
  whim("run", inCheckout(scenario), "--html", page, ...options);
  return page;
}

/** The same for a scenario that is given as Lua, with `whim` and `T`. Its exit status must be `status`. */
function recordLua(name, source, status = 0) {
  fs.writeFileSync(path.join(folder, `${name}.lua`), `local whim = require "whim" local T = whim.tree ${source}`);
  const result = spawnSync(process.env.WHIM, ["run", `${name}.lua`, "--html", `${name}.html`], { cwd: folder, encoding: "utf8" });
  assert.equal(result.status, status, result.stderr);
  return path.join(folder, `${name}.html`);
}

/** Starts a scenario with --live. `stop()` is Ctrl+C, and gives the exit status and what went to stderr. */
async function runLive(scenario, ...options) {
  const game = spawn(process.env.WHIM, ["run", scenario, "--live", ...options], { cwd: folder });
  let output = "", errors = "";
  game.stderr.on("data", (chunk) => (errors += chunk));
  const exited = new Promise((resolve) => game.on("close", (status) => resolve({ status, errors })));
  const address = await new Promise((resolve, reject) => {
    game.stdout.on("data", (chunk) => (output += chunk).match(/http:\S+(?=\n)/)?.forEach(resolve));
    exited.then(() => reject(new Error(errors)));
  });
  return { address, stop: () => (game.kill("SIGINT"), exited) };
}

/** What a script in this folder prints, as JSON. */
const ask = (script, ...words) => JSON.parse(execute(process.env.WHIM_LUA, [path.join(__dirname, script), ...words.map(String)]));

module.exports = { ask, folder, inCheckout, record, recordLua, runLive, whim };
