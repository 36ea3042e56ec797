// The budget in the status bar.

const vscode = require("vscode");

const LANGUAGES = ["tenliner", "zx-basic"];
const ICONS = { packing: "sync~spin", tight: "sync~spin", fits: "check", over: "error", refused: "error", broken: "warning" };

class BudgetBar {
  #item = vscode.window.createStatusBarItem("tenliner.budget", vscode.StatusBarAlignment.Left);
  #budgets = new Map();
  #isServed = true;

  constructor() {
    this.#item.name = "tenliner's budget";
  }

  /** The last that the server has told of this document, perhaps of an older text. */
  lastOf(document) {
    return this.#budgets.get(document.uri.toString());
  }

  tell(budget) {
    this.#budgets.set(vscode.Uri.parse(budget.uri).toString(), budget);
    this.show();
  }

  forget(document) {
    this.#budgets.delete(document.uri.toString());
  }

  reset(isServed) {
    this.#isServed = isServed;
    this.#budgets.clear();
    this.show();
  }

  show() {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !LANGUAGES.includes(document.languageId) || !["file", "untitled"].includes(document.uri.scheme)) {
      this.#item.hide();
      return;
    }
    const last = this.lastOf(document);
    const waiting = this.#isServed
      ? { state: "packing", text: "packing…", detail: "" }
      : { state: "refused", text: "tenliner is not running", detail: "Click to try again" };
    // The editor holds an edit back for a moment, so the server may not know of this text yet.
    const { state, text, detail } = last?.version === document.version ? last : waiting;
    const isBad = ICONS[state] === "error";
    this.#item.text = `$(${ICONS[state]}) ${text}`;
    this.#item.tooltip = detail;
    this.#item.backgroundColor = isBad ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.#item.command = this.#isServed
      ? { title: "", command: "workbench.action.quickOpen", arguments: [">tenliner: "] }
      : "tenliner.restart";
    this.#item.show();
  }

  dispose() {
    this.#item.dispose();
  }
}

module.exports = { BudgetBar, LANGUAGES };
