// Frames and Micons are decoded on request, which takes far longer than a stored thumbnail.
// They load in turn and only while still wanted, so that searches and the player always find a free connection.

const AT_ONCE = 2;
const urgent = [];
const others = [];
let loading = 0;

function next() {
  // What can wait takes only one place, since a Micon may hold it for seconds.
  while (urgent.length ? loading < AT_ONCE : others.length && !loading) {
    const { url, isWanted, show } = urgent.shift() ?? others.shift();
    if (!isWanted()) continue;
    loading++;
    const image = Object.assign(new Image(), { src: url });
    // On a failure the thumbnail stays.
    image.decode().then(() => show(image), () => {}).finally(() => {
      loading--;
      next();
    });
  }
}

/** Calls `show` with the loaded image. */
export function loadInTurn(url, isWanted, show, isUrgent = true) {
  (isUrgent ? urgent : others).push({ url, isWanted, show });
  queueMicrotask(next); // By then the caller has put its element on the page.
}
