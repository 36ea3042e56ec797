// Run, watch, test and make the entry, each for the program that the active file is a part of.

const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LANGUAGES } = require("./budget");
const { findProgram } = require("./program");
const { runInTerminal } = require("./terminal");

const CATEGORIES = ["PUR-80", "PUR-120", "EXTREME-256", "SCHAU", "PLUS"];

// Each gives its arguments, or undefined if the user has thought better of it.
const JOBS = {
  run: (budget) => ["run", ...breaks(budget)],
  watch: (budget) => ["run", "--watch", ...breaks(budget)],
  test: () => ["test"],
  entry: async (budget) => {
    const ignored = vscode.workspace.getConfiguration("tenliner").get("ignore");
    const args = ["entry", ...ignored.map((code) => `--ignore=${code}`)];
    // Of a program with mistakes the category is not known, and `entry` will tell of those.
    if (budget?.category || budget?.state === "broken") {
      return args;
    }
    const category = await vscode.window.showQuickPick(CATEGORIES, { title: "The category to enter" });
    return category && [...args, `--category=${category}`];
  },
};

function breaks(budget) {
  const files = (budget?.files ?? []).map((uri) => vscode.Uri.parse(uri).fsPath);
  return vscode.debug.breakpoints
    .filter((each) => each.enabled && files.includes(each.location?.uri.fsPath))
    .map(({ location }) => `--break=${location.uri.fsPath}:${location.range.start.line + 1}`);
}

async function start(job, bar) {
  const document = vscode.window.activeTextEditor?.document;
  if (!document || !LANGUAGES.includes(document.languageId) || document.uri.scheme !== "file") {
    vscode.window.showInformationMessage("Open a .ten or .bas file that has been saved.");
    return;
  }
  const budget = bar.lastOf(document);
  const program = budget ? vscode.Uri.parse(budget.program).fsPath : document.uri.fsPath;
  const files = [document.uri.toString(), ...(budget?.files ?? []).map((uri) => vscode.Uri.parse(uri).toString())];
  const unsaved = vscode.workspace.textDocuments.filter((each) => each.isDirty && files.includes(each.uri.toString()));
  const saving = unsaved.map((each) => each.save());
  const [command, args, ...saved] = await Promise.all([findProgram(), JOBS[job](budget), ...saving]);
  if (command && args && saved.every(Boolean)) {
    const count = `--count=${vscode.workspace.getConfiguration("tenliner").get("count")}`;
    // With no folder open, VS Code allows a terminal only at home.
    const folder = vscode.workspace.workspaceFolders ? path.dirname(program) : os.homedir();
    const file = vscode.workspace.workspaceFolders ? `.${path.sep}${path.basename(program)}` : program;
    await runInTerminal(job, command, [...args, count, file], folder);
  }
}

function registerCommands(bar) {
  return [
    ...Object.keys(JOBS).map((job) => vscode.commands.registerCommand(`tenliner.${job}`, () => start(job, bar))),
    // The editor tells an extension of no breakpoints until it listens for them.
    vscode.debug.onDidChangeBreakpoints(() => {}),
  ];
}

module.exports = { registerCommands };
