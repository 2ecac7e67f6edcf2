// Drives headless Chromium over its debugging pipe, with real clicks and keys. It opens only local files, and
// the games that the tests start.
"use strict";
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const FLAGS = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];
const KEY_CODES = { Tab: 9, Enter: 13, " ": 32 };
const LAPTOP = { width: 1366, height: 768, deviceScaleFactor: 1, mobile: false };

class Browser {
  static async launch() {
    const browser = new Browser();
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
    browser.sessionId = (await browser.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Network", "Log"]) await browser.send(`${domain}.enable`);
    await browser.resize({});
    return browser;
  }

  constructor() {
    this.profile = fs.mkdtempSync(path.join(os.tmpdir(), "whim-browser-"));
    this.process = spawn(process.env.CHROMIUM ?? "chromium", [...FLAGS, `--user-data-dir=${this.profile}`],
      { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
    this.exited = new Promise((resolve) => this.process.on("close", resolve));
    this.exited.then(() => this.waiting.forEach((settle) => settle({ error: { message: "Chromium has exited" } })));
    Object.assign(this, { waiting: new Map(), sent: 0, errors: [], requests: [] });
    let unread = "";
    this.process.stdio[4].setEncoding("utf8").on("data", (chunk) => {
      const messages = (unread + chunk).split("\0");
      unread = messages.pop();
      messages.forEach((message) => this.receive(JSON.parse(message)));
    });
  }

  receive(message) {
    const { id, method, params } = message;
    this.waiting.get(id)?.(message);
    this.waiting.delete(id);
    if (method === "Page.loadEventFired") this.onLoad?.();
    if (method === "Page.downloadProgress" && params.state === "completed") this.onDownload?.();
    if (method === "Network.requestWillBeSent") this.requests.push(params.request.url);
    if (method === "Runtime.exceptionThrown") this.errors.push(params.exceptionDetails.exception?.description);
    if (method === "Log.entryAdded" && params.entry.level === "error") this.errors.push(params.entry.text);
  }

  send(method, params) {
    this.process.stdio[3].write(`${JSON.stringify({ id: ++this.sent, method, params, sessionId: this.sessionId })}\0`);
    return new Promise((resolve, reject) =>
      this.waiting.set(this.sent, ({ error, result }) => (error ? reject(new Error(error.message)) : resolve(result))));
  }

  resize(screen) {
    return this.send("Emulation.setDeviceMetricsOverride", { ...LAPTOP, ...screen });
  }

  async open(file) {
    for (const url of ["about:blank", file.startsWith("http://127.0.0.1:") ? file : pathToFileURL(file).href]) {
      this.requests = [];
      await Promise.all([new Promise((resolve) => (this.onLoad = resolve)), this.send("Page.navigate", { url })]);
    }
    await this.settle();
  }

  async reload() {
    this.requests = [];
    await Promise.all([new Promise((resolve) => (this.onLoad = resolve)), this.send("Page.reload")]);
    await this.settle();
  }

  /** Does `work`, and waits until it has put a download in `folder`. */
  async download(folder, work) {
    await this.send("Page.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
    await Promise.all([new Promise((resolve) => (this.onDownload = resolve)), work()]);
  }

  /** Calls a function in the page. Its arguments and result pass as JSON. */
  async run(work, ...values) {
    const expression = `(${work})(...${JSON.stringify(values)})`;
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  /** Waits until a function in the page gives something true, and the page has been painted. */
  async until(holds, ...values) {
    for (const deadline = Date.now() + 60000; !(await this.run(`(...values) => Boolean((${holds})(...values))`, ...values)); await this.settle()) {
      if (Date.now() > deadline) throw new Error(`it never came to ${holds}`);
    }
    await this.settle();
  }

  settle() {
    return this.run(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  }

  texts(selector) {
    return this.run((wanted) => [...document.querySelectorAll(wanted)].map((each) => each.textContent), selector);
  }

  /** Clicks the first match that holds `words`: at its middle, or `x` and `y` from its corner. It holds for `frames`. */
  async click(selector, { words = "", x, y, frames = 0 } = {}) {
    const box = await this.run((wanted, held) => {
      const element = [...document.querySelectorAll(wanted)].find((each) => each.textContent.includes(held));
      if (!element) throw new Error(`nothing matches ${wanted} and holds "${held}"`);
      element.scrollIntoView({ block: "nearest" });
      return element.getBoundingClientRect().toJSON();
    }, selector, words);
    const point = { x: box.x + (x ?? box.width / 2), y: box.y + (y ?? box.height / 2), button: "left", clickCount: 1 };
    await this.send("Input.dispatchMouseEvent", { type: "mousePressed", ...point });
    for (let i = 0; i < frames; i += 2) await this.settle();
    await this.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...point });
    await this.settle();
  }

  /** Replaces what is in a field. */
  async type(selector, words) {
    await this.click(selector);
    await this.run(() => document.activeElement.select());
    await this.send("Input.insertText", { text: String(words) });
    await this.run(() => document.activeElement.blur());
    await this.settle();
  }

  async press(key, { shift = false, frames = 0 } = {}) {
    const event = { key, modifiers: shift ? 8 : 0, windowsVirtualKeyCode: KEY_CODES[key] };
    await this.send("Input.dispatchKeyEvent", { type: "keyDown", text: key === "Enter" ? "\r" : key.length === 1 ? key : undefined, ...event });
    for (let i = 0; i < frames; i += 2) await this.settle();
    await this.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
    await this.settle();
  }

  async screenshot(file) {
    fs.writeFileSync(file, (await this.send("Page.captureScreenshot")).data, "base64");
  }

  async close() {
    this.sessionId = undefined;
    this.send("Browser.close").catch(() => {});
    await this.exited;
    fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 5 });
  }
}

module.exports = Browser;
