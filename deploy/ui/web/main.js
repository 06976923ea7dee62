// Shows the page that the address names, and keeps it up to date while it can change.

import {get} from './api.js';
import {h, patch} from './dom.js';
import {hideTooltip} from './charts/tooltip.js';
import {accumulatorsPage} from './pages/accumulators.js';
import {appsPage} from './pages/apps.js';
import {clusterPage} from './pages/cluster.js';
import {executorsPage} from './pages/executors.js';
import {jobPage} from './pages/job.js';
import {jobsPage} from './pages/jobs.js';
import {logsPage} from './pages/logs.js';
import {queriesPage} from './pages/queries.js';
import {queryPage} from './pages/query.js';
import {settingsPage} from './pages/settings.js';
import {stagePage} from './pages/stage.js';
import {stagesPage} from './pages/stages.js';
import {storagePage} from './pages/storage.js';
import {taskPage} from './pages/task.js';
import {timelinePage} from './pages/timeline.js';
import {appHeader, topBar} from './parts/frame.js';
import {notice} from './parts/widgets.js';
import {currentRoute} from './route.js';

// By the address after an application's id, with its numbers as N. A page is a function of the
// application, the parameters and those numbers.
const APP_PAGES = new Map([
  ['', jobsPage],
  ['jobs', jobsPage],
  ['jobs/N', jobPage],
  ['queries', queriesPage],
  ['queries/N', queryPage],
  ['stages', stagesPage],
  ['stages/N', stagePage],
  ['stages/N/tasks/N', taskPage],
  ['timeline', timelinePage],
  ['executors', executorsPage],
  ['storage', storagePage],
  ['accumulators', accumulatorsPage],
  ['logs', logsPage],
  ['settings', settingsPage],
]);
const REFRESH_MS = 1000;

const root = document.getElementById('root');
let shownPath = null;
let latest = 0;
let timer = 0;

function failure(error) {
  return notice('failed', 'This page cannot be shown', h('pre', null, error.message));
}

async function load({parts, params}) {
  if (parts[0] === 'cluster') return {title: 'Cluster', live: true, body: await clusterPage()};
  if (parts.length < 2) return {title: 'Applications', live: true, body: await appsPage(params)};
  const app = await get(['apps', parts[1]]);
  const rest = parts.slice(2);
  const numbers = rest.filter((part) => /^\d+$/.test(part));
  const page = APP_PAGES.get(rest.join('/').replace(/\d+/g, 'N'));
  const body = page
    ? await page(app, params, ...numbers).catch(failure)
    : failure(new Error('There is no such page.'));
  const header = appHeader(app, rest[0] ?? 'jobs');
  return {title: app.name, live: app.state === 'running', header, body};
}

function paint() {
  for (const canvas of root.querySelectorAll('canvas')) canvas.paint(canvas);
}

async function show() {
  clearTimeout(timer);
  const turn = ++latest;
  const route = currentRoute();
  const start = performance.now();
  const page = await load(route).catch((error) => ({
    title: 'Error',
    live: error.status !== 404,
    body: failure(error),
  }));
  if (turn !== latest) return;

  const path = route.parts.join('/');
  const fresh = h(
    'div',
    {'data-path': path},
    topBar(route.parts[0], paint),
    page.header,
    h('main', null, page.body),
  );
  if (path === shownPath) {
    patch(root.firstChild, fresh);
  } else {
    root.replaceChildren(fresh);
    hideTooltip();
    scrollTo(0, 0);
  }
  shownPath = path;
  document.title = `${page.title} · minispark`;
  paint();
  // A costly page is refreshed less often, to leave the cores to the job.
  if (page.live)
    timer = setTimeout(refresh, Math.max(REFRESH_MS, 10 * (performance.now() - start)));
}

function refresh() {
  if (document.hidden) document.addEventListener('visibilitychange', show, {once: true});
  else show();
}

addEventListener('hashchange', show);
addEventListener('resize', paint);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', paint);
show();
