// Finds the tenliner program, and says what to do when it is missing.

const { execFile } = require("node:child_process");
const os = require("node:os");
const path = require("node:path");
const { promisify } = require("node:util");
const vscode = require("vscode");

const INSTALL = "To install it, run `pip install .` in a clone of tenliner. Then put it on the PATH, or choose it here.";

function configured() {
  const given = vscode.workspace.getConfiguration("tenliner").get("path").trim() || "tenliner";
  const expanded = given.replace(/^~(?=[/\\])/, () => os.homedir());
  const root = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  return expanded === path.basename(expanded) ? expanded : path.resolve(root, expanded);
}

/** The command, or undefined once the user has been told why there is none. */
async function findProgram() {
  const command = configured();
  try {
    // Windows looks in the working folder first, which must not be one of the workspace's.
    await promisify(execFile)(command, ["lsp", "--help"], { cwd: __dirname });
    return command;
  } catch (error) {
    const cause = error.code === "ENOENT" ? "was not found" : "does not start, or is too old to serve an editor";
    const name = command === "tenliner" ? "tenliner" : "The program in the setting tenliner.path";
    offerHelp(`${name} ${cause}. ${INSTALL}`);
    return undefined;
  }
}

async function offerHelp(message) {
  const choice = await vscode.window.showErrorMessage(message, "Choose the Program", "Try Again");
  if (choice === "Try Again") {
    await vscode.commands.executeCommand("tenliner.restart");
  } else if (choice) {
    const [chosen] = (await vscode.window.showOpenDialog({ title: "The tenliner program" })) ?? [];
    if (chosen) {
      await vscode.workspace.getConfiguration("tenliner").update("path", chosen.fsPath, vscode.ConfigurationTarget.Global);
    }
  }
}

module.exports = { findProgram };
