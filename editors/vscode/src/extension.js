// Starts `tenliner lsp`, and starts it anew when a setting changes.

const vscode = require("vscode");
const { LanguageClient, State } = require("vscode-languageclient/node");
const { BudgetBar, LANGUAGES } = require("./budget");
const { registerCommands } = require("./commands");
const { findProgram } = require("./program");

let client;
let lastStart = Promise.resolve();

async function start(bar, outputChannel) {
  await deactivate();
  const command = await findProgram();
  bar.reset(Boolean(command));
  if (!command) {
    return;
  }
  const settings = vscode.workspace.getConfiguration("tenliner");
  client = new LanguageClient(
    "tenliner",
    { command, args: ["lsp"], options: { cwd: __dirname } },
    {
      documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
      initializationOptions: { count: settings.get("count"), ignore: settings.get("ignore") },
      outputChannel,
    },
  );
  client.onNotification("tenliner/budget", (budget) => bar.tell(budget));
  client.onDidChangeState(({ newState }) => newState !== State.Running && bar.reset(newState === State.Starting));
  await client.start();
}

function activate(context) {
  const bar = new BudgetBar();
  const outputChannel = vscode.window.createOutputChannel("tenliner");
  const restart = () => (lastStart = lastStart.then(() => start(bar, outputChannel)).catch(() => bar.reset(false)));
  context.subscriptions.push(
    bar,
    outputChannel,
    ...registerCommands(bar),
    vscode.commands.registerCommand("tenliner.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tenliner") && restart()),
    vscode.workspace.onDidChangeTextDocument(() => bar.show()),
    vscode.workspace.onDidCloseTextDocument((document) => bar.forget(document)),
    vscode.window.onDidChangeActiveTextEditor(() => bar.show()),
  );
  restart();
}

async function deactivate() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.stop();
  }
}

module.exports = { activate, deactivate };
