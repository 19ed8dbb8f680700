# The sample files are as old as the checkout. In production, remove this line, so that a late delivery blocks.
max_age: 'off'

files:
  - path: survey.gpkg
    publish: site/survey.gpkg
    tests:
      - { type: not_null, table: parcels, columns: [parcel_ref, geom] }
      - { type: unique, table: parcels, columns: [parcel_ref] }
      - { type: extent, table: parcels, bbox: [-8.2, 49.9, 1.8, 60.9] }
      - { type: extent, table: observations, bbox: [-8.2, 49.9, 1.8, 60.9] }
      - { type: range, table: observations, column: surveyed_on, min: 2020-01-01, max: today }
      - type: sql
        name: known parcel
        table: observations
        tags: [slow]
        query: >
          SELECT fid FROM observations o
          WHERE NOT EXISTS (SELECT 1 FROM parcels p WHERE p.parcel_ref = o.parcel_ref)
