// Looking ahead: `arena engine` has the rules of the five games. The manual's "Look ahead" page lists its requests.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Turn__Output as Turn } from "./generated/arena_protocol/v1/Turn";

/** Each request fills some of these fields. */
type Answer = Record<"move" | "state" | "seat", number> &
  Record<"moves" | "values" | "legal" | "scores" | "ranks", number[]> & { turn?: object; error?: string };

function start() {
  const { stdin, stdout } = spawn("arena", ["engine"], { stdio: ["pipe", "pipe", "inherit"] });
  return { stdin, lines: createInterface({ input: stdout })[Symbol.asyncIterator]() };
}

let engine: ReturnType<typeof start> | undefined;
let knownTurn: Turn | undefined;

/** Sends a request about the turn, such as { ask: "search" }. The first call starts the engine. */
export async function ask(turn: Turn, request: object): Promise<Answer> {
  engine ??= start();
  engine.stdin.write(`${JSON.stringify(turn === knownTurn ? request : { ...request, turn })}\n`);
  knownTurn = turn;
  const answer: Answer = JSON.parse((await engine.lines.next()).value ?? '{"error": "it has ended"}');
  if (!answer.error) return answer;
  knownTurn = undefined; // It may be the turn that was refused.
  throw new Error(`arena engine: ${answer.error}`);
}
