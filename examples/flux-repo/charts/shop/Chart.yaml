apiVersion: v2
name: shop
description: A chart with a fault, on purpose.
version: 0.2.0
