/** The globals that the frame's libraries define. */
declare const Cesium: typeof import("cesium");
declare const libraries: {
  DOMPurify: typeof import("dompurify").default;
  loadQuickJS(options: object): Promise<any>;
};
