"""The dashboard and the alarms. docs/operations.md says what to do about each alarm."""

from collections.abc import Mapping
from typing import NamedTuple

from aws_cdk import Aws, CfnOutput, Duration
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_sns as sns
from aws_cdk import aws_stepfunctions as sfn
from constructs import Construct

from infra.queues import Queues
from infra.search import Search
from infra.settings import Settings
from reverie.aws.environment import BACKGROUND_FUNCTIONS, METRICS_DIMENSION, METRICS_NAMESPACE, Metric


class _Watch(NamedTuple):
    name: str
    meaning: str
    metric: cloudwatch.IMetric
    threshold: float
    periods: int = 1
    """Of five minutes, in a row."""


class Monitoring(Construct):
    def __init__(
        self,
        scope: Construct,
        settings: Settings,
        api: apigateway.SpecRestApi,
        functions: Mapping[str, lambda_.Function],
        queues: Queues,
        jobs: sfn.StateMachine,
        search: Search | None,
    ) -> None:
        super().__init__(scope, "Monitoring")
        self._stack_name = settings.stack_name
        background = [functions[name] for name in BACKGROUND_FUNCTIONS if name in functions]
        watches = [
            _Watch("Errors", "Five replies had a 5xx status", api.metric_server_error(), 5),
            _Watch(
                "Latency",
                "Recall's p95 is over 2 s",
                functions["recall"].metric_duration(statistic="p95"),
                2000,
                3,
            ),
            _Watch("BackgroundErrors", "Background functions keep failing", _errors_of(background), 3, 2),
            _Watch(
                "QueueAge",
                "A task has waited ten minutes",
                queues.tasks.metric_approximate_age_of_oldest_message(),
                600,
            ),
            _Watch("DeadLetters", "A task failed at every delivery", self._ours(Metric.DEAD_LETTERS), 1),
            _Watch("FailedWorkflows", "A job's run failed", jobs.metric_failed(), 1),
            *(self._index_watches(settings, search) if search else []),
        ]
        notify = actions.SnsAction(self._topic(settings))
        alarms = [self._alarm(watch, notify) for watch in watches]

        def each(metric: str, statistic: str) -> list[cloudwatch.IMetric]:
            return [
                function.metric(metric, statistic=statistic, label=name)
                for name, function in functions.items()
            ]

        graphs = {
            "Requests": [
                api.metric_count(statistic="Sum"),
                api.metric_client_error(),
                api.metric_server_error(),
            ],
            "Duration, p95": each("Duration", "p95"),
            "Function errors": each("Errors", "Sum"),
            "Throttled by Lambda": each("Throttles", "Sum"),
            "Calls": each("Invocations", "Sum"),
            "Cold starts, retries and quotas": [
                self._ours(metric)
                for metric in (Metric.COLD_STARTS, Metric.TASK_RETRIES, Metric.RATE_LIMITED)
            ],
        }
        # A dashboard's name is shared by all of an account's regions.
        dashboard = cloudwatch.Dashboard(self, "Dashboard", dashboard_name=f"{self._stack_name}-{Aws.REGION}")
        dashboard.add_widgets(*(cloudwatch.GraphWidget(title=t, left=m, width=8) for t, m in graphs.items()))
        dashboard.add_widgets(
            *(
                cloudwatch.AlarmWidget(title=w.name, alarm=a, width=8)
                for w, a in zip(watches, alarms, strict=True)
            )
        )

    def _index_watches(self, settings: Settings, search: Search) -> list[_Watch]:
        used = cloudwatch.MathExpression(
            expression=f"100 - free / {settings.search_disk_gb * 1024 / 100}",
            using_metrics={"free": search.domain.metric_free_storage_space()},
            label="Percent of the fullest disk",
        )
        return [
            _Watch(
                "IndexLag", "Writes are waiting to be indexed", self._ours(Metric.INDEX_LAG, "Minimum"), 1, 2
            ),
            _Watch("IndexDisk", "A search node's disk is nearly full", used, 80),
        ]

    def _ours(self, metric: Metric, statistic: str = "Sum") -> cloudwatch.Metric:
        return cloudwatch.Metric(
            namespace=METRICS_NAMESPACE,
            metric_name=metric.value,
            dimensions_map={METRICS_DIMENSION: self._stack_name},
            statistic=statistic,
        )

    def _topic(self, settings: Settings) -> sns.Topic:
        """Not encrypted: alarms cannot publish under the key that AWS manages, and they quote no memory."""
        topic = sns.Topic(self, "Alarms", enforce_ssl=True)
        # Enforcing TLS replaces the default policy, which is what would have admitted CloudWatch.
        topic.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal("cloudwatch.amazonaws.com")],
                actions=["sns:Publish"],
                resources=[topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}},
            )
        )
        if settings.alarm_email:
            sns.Subscription(
                self,
                "Email",
                topic=topic,
                protocol=sns.SubscriptionProtocol.EMAIL,
                endpoint=settings.alarm_email,
            )
        CfnOutput(self, "AlarmTopic", key="AlarmTopic", value=topic.topic_arn)
        return topic

    def _alarm(self, watch: _Watch, notify: actions.SnsAction) -> cloudwatch.Alarm:
        alarm = cloudwatch.Alarm(
            self,
            watch.name,
            alarm_name=f"{self._stack_name}-{watch.name}",
            alarm_description=f"{watch.meaning}. See docs/operations.md.",
            metric=watch.metric,
            threshold=watch.threshold,
            evaluation_periods=watch.periods,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        )
        alarm.add_alarm_action(notify)
        return alarm


def _errors_of(functions: list[lambda_.Function]) -> cloudwatch.MathExpression:
    errors = {f"e{number}": function.metric_errors() for number, function in enumerate(functions)}
    return cloudwatch.MathExpression(
        expression=f"SUM([{', '.join(errors)}])",
        using_metrics=errors,
        label="Errors",
        period=Duration.minutes(5),
    )
