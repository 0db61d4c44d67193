// What Cesium expects of a browser just to load CZML. Imported first, so that it is there in time.
const silent = () => {};

Object.assign(globalThis, {
  CESIUM_BASE_URL: "https://cesium.invalid/",
  Image: class {},
  console: { log: silent, warn: silent, error: silent },
});
