"""One deployment of Reverie."""

from aws_cdk import CfnOutput, Stack
from constructs import Construct

from infra.domain import CustomDomain
from infra.firewall import Firewall
from infra.function_specs import function_specs
from infra.functions import Functions
from infra.gateway import Gateway
from infra.grants import grants
from infra.monitoring import Monitoring
from infra.packaging.build import build
from infra.queues import Queues
from infra.search import Search
from infra.settings import Settings
from infra.storage import Storage
from infra.triggers import Triggers
from infra.workflows import Workflows
from reverie.aws.environment import URL_OUTPUT, VARIABLES_OUTPUT, Variable


class ReverieStack(Stack):
    def __init__(self, scope: Construct, settings: Settings) -> None:
        super().__init__(
            scope,
            settings.stack_name,
            description="Reverie: long-term memory for LLM applications",
            tags={"application": "reverie", "environment": settings.env},
            analytics_reporting=False,
            # Indented, the gateway's routes take much of the 1 MB that a template may have.
            suppress_template_indentation=True,
        )
        specs = function_specs(settings.uses_opensearch)
        storage = Storage(self, settings)
        search = Search(self, settings) if settings.uses_opensearch else None
        queues = Queues(self, specs)
        granted = grants(settings, storage, queues, search)
        variables = {
            Variable.ENV: settings.env,
            Variable.TABLE: storage.table.table_name,
            Variable.INDEX: settings.index.value,
            **settings.model_variables,
        }
        packages = build(specs)
        functions = Functions(self, settings, specs, packages, granted, variables).by_name
        workflows = Workflows(self, functions["workflow_step"])
        Triggers(self, settings, functions, storage.table, queues)
        gateway = Gateway(self, settings, functions)
        if settings.domain_name:
            CustomDomain(self, settings, gateway.api)
        if settings.waf:
            Firewall(self, settings, gateway.api)
        if not settings.is_trial:
            Monitoring(self, settings, gateway.api, functions, queues, workflows.jobs, search)

        for grant in granted.values():
            variables |= grant.variables
        url = f"https://{settings.domain_name}" if settings.domain_name else gateway.url
        CfnOutput(self, URL_OUTPUT, value=url)
        CfnOutput(
            self,
            VARIABLES_OUTPUT,
            value=self.to_json_string({str(name): value for name, value in variables.items()}),
            description="What the `reverie` command needs to reach this deployment",
        )
