"""What a store holds. These shapes are the storage format: change them only by adding."""
