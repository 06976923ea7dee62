// All that a page shows is named by the address after its "#", so any view can be shared.

function queryOf(params) {
  const given = Object.entries(params).filter(([, value]) => (value ?? '') !== '');
  return given.length ? `?${new URLSearchParams(given)}` : '';
}

/** "apps/ID/stages/3?sort=seconds". Parameters without a value are left out. */
export function address(parts, params = {}) {
  return parts.map(encodeURIComponent).join('/') + queryOf(params);
}

export function currentRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, '').split(/\?(.*)/s);
  return {
    parts: path.split('/').filter(Boolean),
    params: Object.fromEntries(new URLSearchParams(query)),
  };
}

export function appLink(app, parts = [], params = {}) {
  return `#/${address(['apps', app.id, ...parts], params)}`;
}

export function taskLink(app, stage, task) {
  return appLink(app, ['stages', stage, 'tasks', task]);
}

/** A link to this page with some parameters changed. */
export function amended(changes) {
  const {parts, params} = currentRoute();
  return `#/${address(parts, {...params, ...changes})}`;
}
