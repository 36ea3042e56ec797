// Runs a program in a terminal. No shell and no task stands between, as both would read meanings into a file's name.

const { spawn } = require("node:child_process");
const vscode = require("vscode");

const CONTROL_C = "\x03";
const terminals = new Map();

/** It takes the place of the last terminal of this name, and ends what runs there. */
function runInTerminal(name, command, args, cwd) {
  const output = new vscode.EventEmitter();
  const write = (text) => output.fire(text.replace(/\r?\n/g, "\r\n"));
  let child;
  const pty = {
    onDidWrite: output.event,
    open(size) {
      const env = { ...process.env, PYTHONUNBUFFERED: "1", COLUMNS: String(size?.columns ?? 80) };
      child = spawn(command, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding("utf8").on("data", write);
      }
      child.on("error", (error) => write(`${error.message}\n`));
      child.on("close", (status) => write(status ? `\nEnded with status ${status}.\n` : "\nEnded.\n"));
    },
    handleInput: (keys) => keys.includes(CONTROL_C) && child?.kill("SIGINT"),
    close: () => child?.kill(),
  };
  terminals.get(name)?.dispose();
  terminals.set(name, vscode.window.createTerminal({ name, pty }));
  terminals.get(name).show(true);
}

module.exports = { runInTerminal };
