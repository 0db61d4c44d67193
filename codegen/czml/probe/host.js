// The browser globals that Cesium needs to load CZML. This file must be imported before Cesium.
const silent = () => {};

Object.assign(globalThis, {
  CESIUM_BASE_URL: "https://cesium.invalid/",
  Image: class {},
  console: { log: silent, warn: silent, error: silent },
});
