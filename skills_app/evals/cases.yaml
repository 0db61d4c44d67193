- kind: script
  request: Outline Portugal and fill it with translucent green
  must_contain: |-
    polygon
    Portugal

- kind: script
  request: Mark the summit of Kilimanjaro with a labelled yellow dot
  must_contain: |-
    point
    label
    Kilimanjaro

- kind: script
  request: Swoop down on Valparaíso over six seconds, ending at a 30 degree tilt
  must_contain: |-
    flyTo
    duration
    toRadians

- kind: script
  request: Write the coordinates next to wherever I click
  must_contain: |-
    ScreenSpaceEventHandler
    LEFT_CLICK

- kind: script
  request: Scatter 20,000 dots over the Sahara without slowing the globe
  must_contain: |-
    PointPrimitiveCollection

- kind: script
  request: Make the base map darker and drain its colour
  must_contain: |-
    brightness
    saturation

- kind: script
  request: How far is Nairobi from Accra? Draw the line and label it
  must_contain: |-
    EllipsoidGeodesic|geo.route
    polyline
    label

- kind: script
  request: Light the globe by the sun and run a day in a minute
  must_contain: |-
    enableLighting
    multiplier

- kind: script
  request: A circle round Reykjavik that keeps growing and shrinking
  must_contain: |-
    CallbackProperty|SampledProperty
    ellipse

- kind: script
  request: Put a plume of smoke on Stromboli
  must_contain: |-
    ParticleSystem

- kind: script
  request: Give the whole scene a sepia tone
  must_contain: |-
    PostProcessStage

- kind: script
  request: Flatten the globe into a 2D map
  must_contain: |-
    morphTo2D|SCENE2D

- kind: czml
  request: A satellite in a 700 km polar orbit for six hours, with its trail
  must_contain: |-
    $orbit
    path
    clock

- kind: czml
  request: A ferry from Helsinki to Tallinn that takes two hours
  must_contain: |-
    $route|epoch
    clock

- kind: czml
  request: Kenya raised 100 km as an orange block
  must_contain: |-
    polygon
    extrudedHeight

- kind: czml
  request: Three labelled markers in Peru that appear one after another
  must_contain: |-
    availability
    label

- kind: czml
  request: A see-through radar dome of 80 km over Malta
  must_contain: |-
    ellipsoid
    radii

- kind: czml
  request: Two drones near Graz, joined by a line that follows them
  must_contain: |-
    references
    polyline

- kind: czml
  request: A beacon at Cape Horn that fades from green to red in ten minutes
  must_contain: |-
    epoch
    rgba

- kind: czml
  request: A 3 km high wall along the border of a square round Canberra
  must_contain: |-
    wall
