// Reads jobs on standard input and prints where Cesium itself puts an entity at each of the given times.
import { readFileSync } from "node:fs";
import { CzmlDataSource, JulianDate, Resource, Transforms, TimeInterval } from "cesium";

// Cesium fetches its precession and nutation tables; here they come from the package.
Resource.prototype.fetchJson = async function () {
  return JSON.parse(
    readFileSync(`node_modules/cesium/Build/Cesium/${this.url.match(/Assets.*/)[0]}`, "utf8"),
  );
};

const results = [];
for (const { packets, id, seconds } of JSON.parse(readFileSync(0, "utf8"))) {
  const { clock, entities } = await CzmlDataSource.load(packets);
  await Transforms.preloadIcrfFixed(new TimeInterval({ start: clock.startTime, stop: clock.stopTime }));
  const times = seconds.map((offset) => JulianDate.addSeconds(clock.startTime, offset, new JulianDate()));
  const positions = times.map((time) => entities.getById(id).position.getValue(time));
  results.push(positions.map(({ x, y, z }) => [x, y, z]));
}
console.log(JSON.stringify(results));
