#!/bin/sh
# Builds good.gpkg and faulty.gpkg from data/, with GDAL's ogr2ogr.
set -eu
cd "$(dirname "$0")"

# Usage: load_layer GEOPACKAGE LAYER GEOMETRY_TYPE CSV
load_layer() {
  ogr2ogr -append -nln "$2" -nlt "$3" -a_srs EPSG:4326 \
    -oo AUTODETECT_TYPE=YES -oo KEEP_GEOM_COLUMNS=NO "$1" "data/$4"
}

rm -f good.gpkg faulty.gpkg
load_layer good.gpkg parcels POLYGON parcels.csv
load_layer good.gpkg observations POINT observations.csv
cp good.gpkg faulty.gpkg
load_layer faulty.gpkg parcels POLYGON faulty-parcels.csv
load_layer faulty.gpkg observations POINT faulty-observations.csv
