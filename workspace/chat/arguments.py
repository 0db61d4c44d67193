"""What each chat tool takes. The model is shown these schemas, and its calls are checked against them."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from codegen.options import MAX_INTENT_LENGTH


class Arguments(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)


class Generate(Arguments):
    intent: str = Field(min_length=1, max_length=MAX_INTENT_LENGTH)
    revises: str | None = Field(None, description="Id of the layer to change. Omit for a new layer.")


class FlyTo(Arguments):
    place: str | None = Field(None, max_length=200, description="A country, city, airport or team site.")
    longitude: float | None = Field(None, ge=-180, le=180, description="Give both for any other place.")
    latitude: float | None = Field(None, ge=-90, le=90)
    range: float | None = Field(None, gt=0, le=1e9, description="Metres from the camera.")
    heading: float | None = None
    pitch: float | None = Field(None, ge=-90, le=90)

    @model_validator(mode="after")
    def names_a_target(self) -> "FlyTo":
        if not self.place and (self.longitude is None or self.latitude is None):
            raise ValueError("give a place, or both longitude and latitude")
        return self


class SetClock(Arguments):
    playing: bool | None = None
    multiplier: float | None = None
    time: AwareDatetime | None = None


class SetLighting(Arguments):
    enabled: bool


class SetBaseMap(Arguments):
    name: str


class ListEntities(Arguments):
    layer: str | None = None


class SetLayer(Arguments):
    layer: str
    action: Literal["show", "hide", "remove", "zoom"]
