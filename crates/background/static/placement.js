// Evaluates to where this frame stands in its parent. It spares a frame that is not shown the whole content module.
JSON.stringify({
  index: Array.from({ length: parent.length }, (_, index) => index).find((index) => parent[index] === window),
  url: '',
  name: window.name,
  size: [innerWidth, innerHeight],
});
