"""Delta tables in a folder or in Azure Data Lake Storage."""
