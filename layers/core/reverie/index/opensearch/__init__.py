"""An index in OpenSearch that follows the table, and is trusted only as far as the table confirms."""
