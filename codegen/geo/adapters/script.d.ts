// The types that the functions of `geo` share. Angles are degrees, lengths metres and durations seconds, unless
// a string gives its own unit ("900 km/h", "2 h"). Times are ISO 8601.

/** A name, [longitude, latitude, height?], or an earlier answer of `geo.place`. */
type GeoWhere = string | number[] | { longitude: number; latitude: number; height?: number };
type GeoAmount = number | string;
/** West, south, east, north: for `Cesium.Rectangle.fromDegrees(...rectangle)`. */
type GeoRectangle = [number, number, number, number];

interface GeoPlace {
  name: string;
  label: string;
  kind: string;
  /** In degrees. */
  longitude: number;
  /** In degrees. */
  latitude: number;
  height: number;
  /** Plain {x, y, z}, which Cesium takes wherever it takes a Cartesian3. */
  position: import("cesium").Cartesian3;
  /** An area's mainland, or the surroundings of a point. */
  rectangle: GeoRectangle;
  note: string;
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

// Each module in codegen/geo/values/ adds its function to this interface.
interface geo {}
declare const geo: geo;
