// This plugin asks gh safe's guard before each shell command and MCP call.
// `gh safe guard install` wrote it, and replaces it. `gh safe guard uninstall` deletes it.
import { spawn } from "node:child_process"

const command = COMMAND

// Resolves to the guard's reason for a denial. A guard that is missing, crashes
// or takes too long gives none, and the call goes on.
function judge(payload) {
  return new Promise((resolve) => {
    const guard = spawn(command[0], command.slice(1), { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT, windowsHide: true })
    const output = []
    guard.on("error", () => resolve(""))
    guard.on("close", () => resolve(Buffer.concat(output).toString()))
    guard.stdout.on("data", (chunk) => output.push(chunk))
    guard.stdin.on("error", () => {})
    guard.stdin.end(JSON.stringify(payload))
  })
    .then((answer) => JSON.parse(answer).reason)
    .catch(() => undefined)
}

export const GhSafeGuard = async ({ directory }) => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    // An MCP tool is called SERVER_TOOL.
    if (tool !== "bash" && !tool.includes("_")) return
    const reason = await judge({ cwd: directory, tool_name: tool, tool_input: args })
    if (reason) throw new Error(reason)
  },
})
