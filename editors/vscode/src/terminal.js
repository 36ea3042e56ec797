// Runs a program in a terminal, as a task. No shell stands between, as it would read meanings into a file's name.

const vscode = require("vscode");

/** It ends the last run of this job, if that still goes on. */
async function runInTerminal(job, command, args, cwd) {
  if ([command, cwd, ...args].some((each) => each.includes("${"))) {
    vscode.window.showErrorMessage("VS Code takes ${ in a path for a variable. Rename the file, or use the command line.");
    return;
  }
  const running = vscode.tasks.taskExecutions.filter(({ task }) => task.source === "tenliner" && task.name === job);
  await Promise.all(running.map(end));
  const execution = new vscode.ProcessExecution(command, args, { cwd });
  const task = new vscode.Task({ type: "tenliner", job }, vscode.TaskScope.Workspace, job, "tenliner", execution);
  task.presentationOptions = { panel: vscode.TaskPanelKind.Dedicated, clear: true, showReuseMessage: false, echo: false };
  await vscode.tasks.executeTask(task);
}

function end(execution) {
  return new Promise((resolve) => {
    const listener = vscode.tasks.onDidEndTask((event) => event.execution === execution && resolve(listener.dispose()));
    execution.terminate();
  });
}

module.exports = { runInTerminal };
