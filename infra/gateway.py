"""The REST API in front of the functions."""

from collections.abc import Mapping

from aws_cdk import Stack
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from infra.gateway_document import BINARY_MEDIA_TYPES, gateway_document
from infra.nag import accept
from infra.settings import Settings
from reverie.api.table import FUNCTIONS


class Gateway(Construct):
    def __init__(
        self, scope: Construct, settings: Settings, functions: Mapping[str, lambda_.Function]
    ) -> None:
        super().__init__(scope, "Gateway")
        document = gateway_document(
            settings.stack_name, {name: _logical_id(functions[name]) for name in FUNCTIONS}
        )
        self.api = apigateway.SpecRestApi(
            self,
            "Api",
            rest_api_name=settings.stack_name,
            api_definition=apigateway.ApiDefinition.from_inline(document),
            mode=apigateway.RestApiMode.OVERWRITE,
            # The default kind of endpoint cuts a stream after 30 silent seconds.
            endpoint_types=[apigateway.EndpointType.REGIONAL],
            parameters={"endpointConfigurationTypes": "REGIONAL"},
            binary_media_types=BINARY_MEDIA_TYPES,
            cloud_watch_role=False,
            deploy_options=apigateway.StageOptions(
                stage_name=settings.env,
                throttling_rate_limit=settings.requests_per_second,
                throttling_burst_limit=2 * settings.requests_per_second,
                tracing_enabled=True,
            ),
        )
        self.api.node.try_remove_child("Endpoint")
        for name in FUNCTIONS:
            # One for the whole API: a function's policy holds 20 KB, which is about 40 routes.
            functions[name].add_permission(
                "Gateway",
                principal=iam.ServicePrincipal("apigateway.amazonaws.com"),
                source_arn=self.api.arn_for_execute_api(),
            )
        accept(self.api, "APIG2", because="Each function validates its requests, as the local host does.")
        accept(
            self.api,
            "APIG1",
            "APIG6",
            because="The gateway logs through one role for the whole account, which is not ours to set. "
            "Functions log each request, without the ids that a path can hold.",
        )
        if not settings.waf:
            accept(
                self.api, "APIG3", because="A firewall is billed by the month, so it is the `waf` setting."
            )

    @property
    def url(self) -> str:
        stack = Stack.of(self)
        stage = self.api.deployment_stage.stage_name
        return f"https://{self.api.rest_api_id}.execute-api.{stack.region}.{stack.url_suffix}/{stage}"


def _logical_id(function: lambda_.Function) -> str:
    resource = function.node.default_child
    assert isinstance(resource, lambda_.CfnFunction)
    return Stack.of(function).get_logical_id(resource)
