// What surrounds every page.

import {h} from '../dom.js';
import {dateTime, seconds} from '../format.js';
import {appLink} from '../route.js';
import {badge} from './widgets.js';

const TABS = [
  'Jobs',
  'Queries',
  'Stages',
  'Timeline',
  'Executors',
  'Storage',
  'Accumulators',
  'Logs',
  'Settings',
];

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem('theme') ?? '';
}
applyTheme();

// Choosing the system's own theme goes back to following it.
function toggleTheme() {
  const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
  if (localStorage.getItem('theme') === other) localStorage.removeItem('theme');
  else localStorage.setItem('theme', other);
  applyTheme();
}

function navLink(href, text, current) {
  return h('a', {href, 'aria-current': current && 'page'}, text);
}

export function topBar(section, onThemeChanged) {
  const onclick = () => {
    toggleTheme();
    onThemeChanged();
  };
  return h(
    'header',
    {class: 'top'},
    h('a', {class: 'brand', href: '#/'}, h('img', {src: 'icon.svg', alt: ''}), 'minispark'),
    h(
      'nav',
      null,
      navLink('#/', 'Applications', section !== 'cluster'),
      navLink('#/cluster', 'Cluster', section === 'cluster'),
    ),
    h('button', {class: 'theme', onclick, title: 'Light or dark', 'aria-label': 'Light or dark'}),
  );
}

export function appHeader(app, tab) {
  const facts = [app.id, app.master, `started ${dateTime(app.started)}`, seconds(app.seconds)];
  if (app.dropped_until) {
    facts.push(`jobs and tasks from before ${dateTime(app.dropped_until)} were dropped`);
  }
  return h(
    'header',
    {class: 'app'},
    h(
      'div',
      {class: 'heading'},
      h('h1', null, app.name),
      badge(app.state),
      h(
        'span',
        {class: 'facts'},
        facts.map((fact) => h('span', null, fact)),
      ),
    ),
    h(
      'nav',
      null,
      TABS.map((name) => {
        return navLink(appLink(app, [name.toLowerCase()]), name, name.toLowerCase() === tab);
      }),
    ),
  );
}
