// What the page knows of the server, kept current by polling.

import { call } from "./api.js";

const BUSY_MS = 250;
const IDLE_MS = 1500;

export const state = {
  catalog: null,
  config: null,
  setup: null,
  jobs: {},
  entries: null,
  unfinished: null,
  lost: null,
};

let listener = () => {};
let timer;
let queue = Promise.resolve();

export const isWorking = (job) => ["working", "cancelling"].includes(job?.status);
export const isBusy = () => Object.values(state.jobs).some(isWorking);

// `onChange` is told whether the config was edited elsewhere.
export function watch(onChange) {
  listener = onChange;
  addEventListener("focus", poll);
  return poll();
}

// A call that changes something. It rests on `version`, by default that of the config shown.
export function change(name, body, version) {
  return inTurn(async () => {
    try {
      return await call(name, { ...body, version: version ?? state.config.version });
    } finally {
      await refresh({ ours: true });
    }
  });
}

export const poll = () => inTurn(() => refresh({ ours: false }));

// One thing at a time, so that an old answer never replaces a newer one.
function inTurn(step) {
  const result = queue.then(step);
  queue = result.catch(() => {});
  return result;
}

async function refresh({ ours }) {
  clearTimeout(timer);
  let editedElsewhere = false;
  try {
    const { version, ...polled } = await call("state");
    state.catalog ??= await call("catalog");
    if (version !== state.config?.version) {
      editedElsewhere = !ours && state.config !== null;
      state.config = await call("config");
    }
    Object.assign(state, polled, { lost: null });
  } catch (error) {
    state.lost = error.message;
  }
  timer = setTimeout(poll, isBusy() && !state.lost ? BUSY_MS : IDLE_MS);
  listener(editedElsewhere);
}
