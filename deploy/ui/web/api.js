// Reads the server's JSON.

import {address} from './route.js';

class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function request(parts, params) {
  const response = await fetch(`api/${address(parts, params)}`).catch(() => {
    throw new ApiError(0, "The server does not answer. Is 'minispark ui' still running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get('Content-Type') === 'application/json';
  throw new ApiError(
    response.status,
    isJson ? (await response.json()).error : await response.text(),
  );
}

export async function get(parts, params) {
  return (await request(parts, params)).json();
}

/** The part of a list that starts at `params.offset`. */
export async function getPage(parts, params = {}) {
  const limit = params.limit ?? 50;
  const response = await request(parts, {...params, limit});
  return {
    rows: await response.json(),
    total: Number(response.headers.get('X-Total-Count')),
    offset: Number(params.offset ?? 0),
    limit,
  };
}
