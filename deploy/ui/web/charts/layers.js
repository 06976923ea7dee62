// Places the boxes of a directed acyclic graph in layers.

/**
 * `boxes` are {id, inputs, along, across}, each after its inputs: `along` is its size in the
 * direction of the edges, and `across` the other. Inputs that are not among them are ignored.
 * Gives the size of the whole, and by id each box's `layer` and the offsets of its corner.
 */
export function layOut(boxes, gapAlong, gapAcross) {
  const places = new Map();
  const known = (box) => box.inputs.filter((id) => places.has(id)).map((id) => places.get(id));
  for (const box of boxes) {
    const inputs = known(box);
    const layer = Math.max(-1, ...inputs.map((input) => input.layer)) + 1;
    const place = {box, inputs, layer, users: []};
    for (const input of inputs) input.users.push(place);
    places.set(box.id, place);
  }
  // Each moves up to its first user, which keeps edges short.
  const layers = [];
  for (const place of [...places.values()].reverse()) {
    if (place.users.length) place.layer = Math.min(...place.users.map((user) => user.layer)) - 1;
    (layers[place.layer] ??= []).unshift(place);
  }

  const breadthOf = (layer) =>
    layer.reduce((sum, {box}) => sum + box.across + gapAcross, -gapAcross);
  const middleOf = ({inputs}) =>
    inputs.reduce((sum, input) => sum + input.across, 0) / inputs.length || 0;
  const across = Math.max(0, ...layers.map(breadthOf));
  let along = 0;
  for (const layer of layers) {
    const depth = Math.max(...layer.map(({box}) => box.along));
    let next = (across - breadthOf(layer)) / 2;
    for (const place of layer.sort((a, b) => middleOf(a) - middleOf(b))) {
      Object.assign(place, {along, across: next, layerEnd: along + depth});
      next += place.box.across + gapAcross;
    }
    along += depth + gapAlong;
  }
  return {places, along: Math.max(0, along - gapAlong), across};
}
