"""The five stages of a review: who reads which part of the document, and where their report goes."""

from dataclasses import dataclass

from tour.design.document import Design, DesignPart


@dataclass(frozen=True)
class Stage:
    code: str  # the start of its reviewers' names, and of its findings' ids
    title: str
    personas: tuple[str, ...]
    part: DesignPart
    report: str

    @property
    def reviewers(self) -> list[str]:
        return [f"{self.code}.{persona}" for persona in self.personas]

    def applies_to(self, design: Design) -> bool:
        return self.part != "detailed" or design.implementation_line is not None


ZOOM_OUT = Stage("ZO", "Zoom out", ("architect",), "all", "zoom_out_report.md")
COMPREHENSION = Stage("CO", "Comprehension", ("newcomer",), "all", "comprehension_report.md")
CRITIQUE = Stage("CR", "Critique", ("critic", "structure", "style"), "feature", "critic_report.md")
ZOOM_BACK_OUT = Stage("ZB", "Zoom back out", ("architect",), "all", "intermediate_zoom_out_report.md")
READINESS = Stage(
    "IR",
    "Implementation readiness",
    ("tech-lead", "auditor", "style"),
    "detailed",
    "implementation_readiness_report.md",
)

OPENING_STAGES = (ZOOM_OUT, COMPREHENSION, CRITIQUE)  # whose findings ZOOM_BACK_OUT reads
STAGES = (*OPENING_STAGES, ZOOM_BACK_OUT, READINESS)
AUDIT_CODE = "ME"  # like a stage's code, for the findings that code makes without a model
