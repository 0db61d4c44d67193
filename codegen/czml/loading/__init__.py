"""The checks that load a document into Cesium itself."""
