// The one box that follows the pointer over a chart.

import {h} from '../dom.js';

const box = document.getElementById('tooltip');

export function showTooltip(event, title, ...lines) {
  box.replaceChildren(
    h('strong', null, title),
    ...lines.filter(Boolean).map((line) => h('div', null, line)),
  );
  box.hidden = false;
  box.style.left = `${Math.min(event.clientX + 12, innerWidth - box.offsetWidth - 24)}px`;
  box.style.top = `${Math.min(event.clientY + 16, innerHeight - box.offsetHeight - 8)}px`;
}

export function hideTooltip() {
  box.hidden = true;
}
