// Lays a button over each k of the report's elbow plot.

import { element } from "./dom.js";

const percent = (share) => `${100 * share}%`;

export function offerEachK(figure, currentK, choose) {
  const { k: ks, edges, top, bottom } = JSON.parse(figure.dataset.geometry);
  const buttons = ks.map((k, index) => {
    const button = element("button", { type: "button", ariaLabel: `k = ${k}`, tabIndex: -1 });
    button.onclick = () => choose(k);
    if (k === currentK) button.ariaCurrent = "true";
    button.style.inset = [top, 1 - edges[index + 1], 1 - bottom, edges[index]].map(percent).join(" ");
    return button;
  });
  (buttons.find((button) => button.ariaCurrent) ?? buttons[0]).tabIndex = 0;
  const toolbar = element("div", { className: "k-choices", role: "toolbar", ariaLabel: "Try another k" }, ...buttons);
  toolbar.onkeydown = (event) => moveFocus(buttons, event);
  figure.querySelector(".picture").append(toolbar);
}

// The buttons share one stop of the Tab key, since a sweep may have a hundred.
function moveFocus(buttons, event) {
  const at = buttons.indexOf(event.target);
  const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}
