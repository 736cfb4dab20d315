load_from:
  - python_module:
      module_name: provisa_dagster.definitions
      location_name: provisa_dagster
