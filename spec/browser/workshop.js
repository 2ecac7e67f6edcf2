// Runs the installed whim in a temporary folder.
"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "whim-pages-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

const inCheckout = (name) => path.join(__dirname, "../..", name);
const execute = (program, words) => execFileSync(program, words, { cwd: folder, encoding: "utf8" });
const whim = (...words) => execute(process.env.WHIM, words);

/** The path of a scenario's page. */
function record(scenario, ...options) {
  const page = path.join(folder, `${path.basename(scenario)}.html`);
  whim("run", inCheckout(scenario), "--html", page, ...options);
  return page;
}

/** What a script in this folder prints, as JSON. */
const ask = (script, ...words) => JSON.parse(execute(process.env.WHIM_LUA, [path.join(__dirname, script), ...words]));

module.exports = { ask, folder, inCheckout, record, whim };
