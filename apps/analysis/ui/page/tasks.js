// Work that waits for answers, and what the page says while it does or when it fails.

let unfinishedTasks = 0;

/** @param {number} change */
function countTasks(change) {
  unfinishedTasks += change;
  document.body.setAttribute('aria-busy', String(unfinishedTasks > 0));
}

/** An answer that is no longer wanted, since the trace has been read again. */
class Outdated extends Error {}

/** @param {string} message Empty once all is well again. */
function showFailure(message) {
  fill(byId('failure'), message);
  byId('failure').hidden = message === '';
}

/** @param {() => unknown} task */
async function attempt(task) {
  countTasks(1);
  try {
    await task();
  } catch (error) {
    if (!(error instanceof Outdated)) {
      showFailure(error instanceof Error ? error.message : String(error));
    }
  } finally {
    countTasks(-1);
  }
}

/**
 * Returns a function that has the task run soon. Calls while it runs make it run once more.
 * @param {() => unknown} task
 */
function oneAtATime(task, delay = 0) {
  let isRunning = false;
  let isWanted = false;
  return () => {
    isWanted = true;
    if (isRunning) {
      return;
    }
    isRunning = true;
    attempt(async () => {
      while (isWanted) {
        await new Promise((resolve) => setTimeout(resolve, delay));
        isWanted = false;
        await attempt(task);
      }
      isRunning = false;
    });
  };
}
