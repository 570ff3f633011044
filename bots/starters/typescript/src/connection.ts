// The connection to the referee. Your strategy goes in choose.ts.

import * as path from "node:path";
import { setImmediate as letMessagesOut } from "node:timers/promises";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { choose } from "./choose";
import type { Answer } from "./generated/arena_protocol/v1/Answer";
import type { Catalogue__Output as Catalogue } from "./generated/arena_protocol/v1/Catalogue";
import type { PlayResponse__Output as PlayResponse } from "./generated/arena_protocol/v1/PlayResponse";
import type { Turn__Output as Turn } from "./generated/arena_protocol/v1/Turn";
import type { ProtoGrpcType } from "./generated/play";

const SEND_EVERY_MS = 50;

function connect(address: string, token: string) {
  const includeDirs = [path.join(__dirname, "..", "proto")];
  const files = loadSync("arena_protocol/v1/play.proto", { includeDirs, longs: Number, defaults: true, oneofs: true });
  const { PlayService } = (grpc.loadPackageDefinition(files) as unknown as ProtoGrpcType).arena_protocol.v1;
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  return new PlayService(address, grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 }).play(metadata);
}

/** Reports an exception in `choose` as an error, which costs that match alone. Its last line is the summary. */
async function answer(turn: Turn, catalogue: Catalogue): Promise<Answer> {
  try {
    return { turnId: turn.id, move: await choose(turn, catalogue) };
  } catch (error) {
    console.error(error);
    return { turnId: turn.id, error: `${error instanceof Error ? error.stack : ""}\n${error}` };
  }
}

async function play(address: string, token: string): Promise<void> {
  const stream = connect(address, token);
  stream.write({ hello: { protocolVersion: 1, batchSize: 256, anyGame: true } });

  const catalogues = new Map<string, Catalogue>();
  for await (const response of stream as AsyncIterable<PlayResponse>) {
    for (const catalogue of response.welcome?.catalogues ?? []) {
      catalogues.set(catalogue.game, catalogue);
    }
    // The clock gains time with each answer that arrives, so a slow batch is sent in pieces.
    let answers: Answer[] = [];
    let sentAt = performance.now();
    for (const turn of response.turns) {
      answers.push(await answer(turn, catalogues.get(turn.game) ?? { game: turn.game, moves: [], cards: [] }));
      if (turn === response.turns.at(-1) || performance.now() - sentAt >= SEND_EVERY_MS) {
        await new Promise((written) => stream.write({ answers }, written));
        await letMessagesOut();
        [answers, sentAt] = [[], performance.now()];
      }
    }
  }
}

const { ARENA_BOT_ADDRESS, ARENA_BOT_TOKEN = "" } = process.env;
if (!ARENA_BOT_ADDRESS) {
  console.error("ARENA_BOT_ADDRESS is not set, because the arena starts its bots. Try: arena check .");
  process.exit(2);
}
play(ARENA_BOT_ADDRESS, ARENA_BOT_TOKEN).then(
  () => process.exit(0),
  (error) => {
    console.error(String(error));
    process.exit(1);
  },
);
