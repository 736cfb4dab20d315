from fastapi import APIRouter

router = APIRouter(tags=["Read-back"])
