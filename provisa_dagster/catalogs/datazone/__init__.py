"""Amazon DataZone (SageMaker Catalog): data products, their members and the glossary."""
