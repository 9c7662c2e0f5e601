// A video in the detail view: its player, and its shots to jump to.
import { get, itemUrl } from "./api.js";
import { element, fill } from "./dom.js";
import { report } from "./messages.js";
import { timeCode } from "./text.js";
import { momentOf, span } from "./video.js";

export function screen(item, player) {
  const row = element("div", { class: "shots", role: "group", "aria-label": "Shots" });

  function draw(shots) {
    const buttons = shots.map((shot) =>
      element("button", { "aria-label": `Play ${span(shot)}`, click: () => play(shot.start ?? 0) },
        element("img", { loading: "lazy", alt: "", src: itemUrl(shot.id, "thumbnail") }),
        element("span", { class: "time" }, timeCode(shot.start ?? 0, true))));
    let current;

    function follow(time) {
      const playing = buttons[shots.findLastIndex((shot) => (shot.start ?? 0) <= time)];
      if (playing === current) return;
      current?.removeAttribute("aria-current");
      (current = playing)?.setAttribute("aria-current", true);
    }

    function play(time) {
      player.play(time);
      follow(time);
    }

    fill(row, buttons);
    follow(momentOf(item));
    if (current) row.scrollLeft = current.offsetLeft - row.offsetLeft - (row.clientWidth - current.clientWidth) / 2;
    player.node.addEventListener("timeupdate", () => follow(player.time), { capture: true });
  }

  get(`items/${encodeURIComponent(item.video)}/shots`).then(draw).catch(report);
  return element("div", { class: "screen" }, player.node, row);
}
