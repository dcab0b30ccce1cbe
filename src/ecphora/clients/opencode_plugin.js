// Ecphora's plugin for opencode. `ecphora install opencode` writes this file, and replaces any
// change to it. It hands each event to `ecphora hook`, and gives the agent what comes back.
import { execFile } from "node:child_process";

const COMMAND = ["ecphora", "hook", "--client", "opencode"];
const TIMEOUT_MS = 20_000;
const TOOLS = ["bash", "edit", "write", "apply_patch"];

// Resolves to the text for the agent, which is "" after any fault.
function runHook(event) {
  const reply = new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true };
    const child = execFile(COMMAND[0], COMMAND.slice(1), options, (_, output) => resolve(output));
    child.stdin.on("error", () => {}); // it may exit before it has read the event
    child.stdin.end(JSON.stringify(event));
  });
  return reply.then((output) => JSON.parse(output).context ?? "").catch(() => "");
}

export const Ecphora = async ({ client, directory }) => {
  const sessions = new Map();
  const warnings = new Map(); // by the id of the command's call
  const running = new Set();

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, {});
    return sessions.get(id);
  }

  // A subagent has a session of its own, which names its parent.
  async function rootOf(id) {
    const { data } = await client.session.get({ path: { id } });
    return data.parentID ? rootOf(data.parentID) : id;
  }

  async function send(name, id, fields = {}) {
    const root = (session(id).root ??= await rootOf(id));
    const ids = { session_id: root, agent_id: root === id ? "" : id };
    return runHook({ hook_event_name: name, directory, ...ids, ...fields });
  }

  const start = (id) => (session(id).start ??= send("start", id).catch(() => ""));

  const handlers = {
    async "chat.message"({ sessionID }, { message, parts }) {
      await start(sessionID);
      // A synthetic part is opencode's own, such as the content of an attached file.
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const text = await send("prompt", sessionID, {
        text: typed.map((part) => part.text).join("\n"),
        is_headless: process.argv.includes("run"),
      });
      if (!text) return;
      const id = `${parts.at(-1).id}-ecphora`; // parts are sorted by their ids
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    // The system prompt is built anew for each request.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = sessionID && (await start(sessionID));
      if (text) system.push(text);
    },

    // The command doesn't wait for this hook: a warning can only be given with its output.
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      session(sessionID).reply = "";
      if (tool !== "bash") return;
      warnings.set(callID, track(send("before_tool", sessionID, { tool, args })));
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (!TOOLS.includes(tool)) return;
      const warning = await warnings.get(callID);
      warnings.delete(callID);
      const call = { tool, args, output: result.output, exit: result.metadata?.exit };
      const advice = await send("after_tool", sessionID, call);
      for (const text of [warning, advice]) if (text) result.output += `\n\n${text}`;
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      session(sessionID).reply = text;
    },

    async event({ event: { type, properties } }) {
      if (type === "session.compacted" || type === "session.deleted") {
        sessions.delete(properties.sessionID); // after compaction, memory is given again
      } else if (type === "session.idle") {
        const { reply: text } = session(properties.sessionID);
        session(properties.sessionID).reply = "";
        if (text) await send("reply", properties.sessionID, { text });
      }
    },
  };

  // opencode doesn't wait for every handler, and one that throws would end the agent's turn.
  function track(work) {
    const settled = work.catch(() => {}).finally(() => running.delete(settled));
    running.add(settled);
    return settled;
  }

  const plugin = { dispose: async () => void (await Promise.all(running)) };
  for (const [name, handler] of Object.entries(handlers)) {
    plugin[name] = (...given) => track(handler(...given));
  }
  return plugin;
};
