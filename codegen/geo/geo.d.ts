// What a script's `geo` offers. Angles are degrees, lengths metres and durations seconds, unless a string
// gives its own unit ("900 km/h", "2 h"). Times are ISO 8601.

/** A name, [longitude, latitude, height?], or an earlier answer of `geo.place`. */
type GeoWhere = string | number[] | { longitude: number; latitude: number; height?: number };
type GeoAmount = number | string;
/** West, south, east, north: for `Cesium.Rectangle.fromDegrees(...rectangle)`. */
type GeoRectangle = [number, number, number, number];

interface GeoPlace {
  name: string;
  label: string;
  kind: string;
  longitude: number;
  latitude: number;
  height: number;
  /** Plain {x, y, z}, which Cesium takes wherever it takes a Cartesian3. */
  position: import("cesium").Cartesian3;
  /** An area's mainland, or the surroundings of a point. */
  rectangle: GeoRectangle;
  note: string;
}

interface GeoBoundary extends GeoPlace {
  /** One for each part, largest first: an entity's `polygon.hierarchy`. */
  polygons: import("cesium").PolygonHierarchy[];
}

interface GeoTrack {
  name: string;
  /** For `property.addSamplesPackedArray(cartesian, Cesium.JulianDate.fromIso8601(epoch))`. */
  epoch: string;
  cartesian: number[];
  start: string;
  stop: string;
  /** From start to stop. */
  duration: number;
  note: string;
}

interface GeoOrbit extends GeoTrack {
  period: number;
  /** For a polyline. Empty unless asked for. */
  groundTrack: import("cesium").Cartesian3[];
  /** "start/stop" of each pass over the `access` site. */
  access: string[];
  /** Every member of a constellation, or this satellite alone. */
  satellites: GeoOrbit[];
}

interface GeoOrbitOptions {
  /** Two lines, or the name or number of a TLE that the user pasted. */
  tle?: string | number | string[];
  omm?: string | object;
  type?: string;
  /** Heights under 100,000 are kilometres. */
  altitude?: GeoAmount;
  perigee?: GeoAmount;
  apogee?: GeoAmount;
  semiMajorAxis?: GeoAmount;
  period?: GeoAmount;
  eccentricity?: number;
  inclination?: GeoAmount;
  raan?: number;
  argumentOfPerigee?: number;
  meanAnomaly?: number;
  trueAnomaly?: number;
  longitude?: number;
  localTime?: GeoAmount;
  over?: GeoWhere;
  at?: GeoAmount;
  walker?: string | { satellites: number; planes: number; phasing?: number; pattern?: string };
  epoch?: string;
  start?: string;
  stop?: string;
  duration?: GeoAmount;
  groundTrack?: boolean;
  access?: GeoWhere;
  minElevation?: number;
  name?: string;
}

interface GeoRoute extends GeoTrack {
  /** For a polyline. */
  positions: import("cesium").Cartesian3[];
  distance: number;
}

interface GeoRouteOptions {
  via: (GeoWhere | { place: GeoWhere; time?: GeoAmount; height?: GeoAmount; wait?: GeoAmount })[];
  speed?: GeoAmount;
  duration?: GeoAmount;
  times?: GeoAmount[];
  altitude?: GeoAmount;
  start?: string;
  stop?: string;
}

interface GeoScale {
  column: string;
  colors?: string[] | Record<string, string>;
  range?: number[] | Record<string, number>;
  domain?: number[];
  log?: boolean;
}

interface GeoDataOptions {
  where?: Record<string, unknown>;
  /** A column; "-column" puts the largest first. */
  sort?: string;
  limit?: number;
  /** Sets each row's `color` to a CSS colour. */
  color?: string | GeoScale;
  /** Sets each row's `size`, from 6 to 24 unless a range is given. */
  size?: string | GeoScale;
}

/** The file's own columns, and its geometry ready for Cesium. */
interface GeoRow {
  [column: string]: any;
  longitude: number;
  latitude: number;
  position: import("cesium").Cartesian3;
  lines: import("cesium").Cartesian3[][];
  polygons: import("cesium").PolygonHierarchy[];
}

declare const geo: {
  place(name: GeoWhere): Promise<GeoPlace>;
  place(names: GeoWhere[]): Promise<GeoPlace[]>;
  boundary(name: string): Promise<GeoBoundary>;
  orbit(options: GeoOrbitOptions): Promise<GeoOrbit>;
  route(options: GeoRouteOptions): Promise<GeoRoute>;
  data(file: string, options?: GeoDataOptions): Promise<GeoRow[]>;
  /** One for each id of a file with ids and times, with the columns of its first row. */
  tracks(file: string, options?: GeoDataOptions): Promise<(GeoTrack & Record<string, any>)[]>;
};
