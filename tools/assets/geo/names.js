// Names that the packaged data lacks, and the spelling under which every name is filed.

/** Continents and other wide areas, with a rough box round each. The first six have outlines. */
export const WIDE_AREAS = [
  {
    code: "EU",
    names: ["Europe", "Europa", "Европа", "欧洲", "ヨーロッパ"],
    box: [-12, 35, 40, 71],
    at: [13, 50],
  },
  { code: "AF", names: ["Africa", "Afrika", "Afrique", "Африка", "非洲"], box: [-18, -35, 52, 38] },
  { code: "AS", names: ["Asia", "Asien", "Asie", "Азия", "亚洲"], box: [26, -11, 190, 78], at: [90, 38] },
  { code: "NA", names: ["North America", "Nordamerika"], box: [-168, 7, -52, 80], at: [-100, 45] },
  { code: "SA", names: ["South America", "Südamerika"], box: [-82, -56, -34, 13], at: [-59, -15] },
  { code: "OC", names: ["Oceania", "Australasia"], box: [112, -48, 190, 0], at: [140, -24] },
  { names: ["Middle East"], box: [25, 12, 63, 42] },
  { names: ["Southeast Asia", "South East Asia"], box: [92, -11, 141, 28] },
  { names: ["Central America"], box: [-93, 7, -77, 19], at: [-86, 14] },
  { names: ["Scandinavia"], box: [4, 54, 31, 71], at: [15, 63] },
  { names: ["Sahara", "Sahara Desert"], box: [-17, 15, 35, 33] },
  { names: ["Alps", "Alpen", "Alpes"], box: [5, 43.5, 16, 48], at: [10, 46.5] },
  { names: ["Atlantic Ocean", "Atlantic"], box: [-75, -55, 15, 60] },
  { names: ["North Atlantic", "North Atlantic Ocean"], box: [-75, 10, -5, 62] },
  { names: ["Pacific Ocean", "Pacific"], box: [130, -55, 280, 55] },
  { names: ["Indian Ocean"], box: [40, -50, 115, 20] },
  { names: ["Mediterranean Sea", "Mediterranean"], box: [-6, 30, 36, 46], at: [18, 35] },
  { names: ["Caribbean Sea", "Caribbean"], box: [-88, 9, -60, 22] },
  { names: ["Arctic", "Arctic Ocean", "North Pole"], box: [-180, 66.5, 180, 90], at: [0, 90] },
  { names: ["South Pole"], box: [-180, -90, 180, -80], at: [0, -90] },
];

/**
 * By country code: everyday names, and those in UN and World Bank tables.
 * @type {Record<string, string[]>}
 */
export const ALIASES = {
  AQ: ["Antarctic"],
  BO: ["Bolivia (Plurinational State of)"],
  BS: ["Bahamas, The"],
  CD: ["DRC", "DR Congo", "Congo-Kinshasa", "Dem. Rep. Congo", "Congo, Dem. Rep.", "Congo (Kinshasa)"],
  CF: ["Central African Rep."],
  CG: ["Congo-Brazzaville", "Congo, Rep.", "Republic of Congo"],
  CN: ["PRC"],
  DO: ["Dominican Rep."],
  EG: ["Egypt, Arab Rep."],
  FM: ["Micronesia, Fed. Sts.", "Federated States of Micronesia"],
  GB: ["Britain", "United Kingdom of Great Britain and Northern Ireland"],
  GM: ["Gambia, The"],
  HK: ["Hong Kong SAR, China"],
  IR: ["Iran, Islamic Rep.", "Iran (Islamic Republic of)"],
  KP: ["DPRK", "Korea, Dem. People's Rep.", "Democratic People's Republic of Korea", "Korea, North"],
  KR: ["Korea", "Korea, Rep.", "Korea, South"],
  MD: ["Republic of Moldova"],
  MM: ["Burma"],
  MO: ["Macao SAR, China", "Macau"],
  NL: ["Holland"],
  PS: ["West Bank and Gaza"],
  SJ: ["Svalbard"],
  SK: ["Slovak Republic"],
  US: ["America"],
  VA: ["Vatican", "Holy See"],
  VE: ["Venezuela, RB", "Venezuela (Bolivarian Republic of)"],
  YE: ["Yemen, Rep."],
};

/**
 * Postal codes of regions, at the index of each one's GeoNames number. A US state's code is its number.
 * @type {Record<string, string[]>}
 */
export const REGION_CODES = {
  CA: ["", "AB", "BC", "MB", "NB", "NL", "", "NS", "ON", "PE", "QC", "SK", "YT", "NT", "NU"],
  AU: ["", "ACT", "NSW", "NT", "QLD", "SA", "TAS", "VIC", "WA"],
};

/** @type {Record<string, string>} */
const LETTERS = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ð: "d", "&": " and " };
const WORDS = new Map(Object.entries({ saint: "st", sainte: "ste", sankt: "st", mount: "mt", fort: "ft" }));

/**
 * The same as `normal` in codegen/geo/places/spelling.py. A test checks that the two agree.
 * @param {string} name
 */
export function normal(name) {
  const text = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|['’‘ʻʼʿ`.]/g, "")
    .replace(/[ßøłđıæœð&]/g, (letter) => LETTERS[letter]);
  const words = text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words
    .map((word) => WORDS.get(word) ?? word)
    .join(" ")
    .replace(/^the /, "");
}
